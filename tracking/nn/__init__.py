"""Network parts that the trackers share."""
