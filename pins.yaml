# Written by trackpipe, which refreshes it before each run.
gated:
- fqtrack
