"""Speeds, each as a ratio to a baseline that is measured in the same run. See docs/results.md."""
