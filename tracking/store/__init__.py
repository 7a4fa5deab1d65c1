"""Immutable Arrow shards: the original footage, the labels, and windows to train from."""
