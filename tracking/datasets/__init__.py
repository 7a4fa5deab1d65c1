"""Readers that turn each layout of labelled footage into the same `Sequence`."""
