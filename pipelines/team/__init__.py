"""The services that a team shares, started and stopped as plain processes."""

from pipelines.team.launcher import Team

__all__ = ["Team"]
