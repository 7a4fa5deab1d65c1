"""The one training loop, and what a model gives it."""
