"""Training and scoring variants of a tracker, without changing the workspace or its registry."""
