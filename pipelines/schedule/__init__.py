"""Retraining on a schedule: a Prefect deployment, whose ticks run a git ref in a checkout of their own."""

IS_TICK = "TRACKPIPE_TICK"
"""The variable that tells a scheduled run from a person's."""
