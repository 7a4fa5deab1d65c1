"""`trackpipe reproduce`: a version's trainings again, in a temporary workspace with an empty cache."""
