"""How stages put work on Ray. Nothing here changes a result, so none of it makes a stage stale."""
