"""Retraining on a schedule: a Prefect deployment, whose ticks run a git ref in a checkout of their own."""
