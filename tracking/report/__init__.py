"""One HTML page that shows how trackers did. It needs no other file and no network."""
