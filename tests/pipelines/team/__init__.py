"""A package, so that its services stop when its tests end."""
