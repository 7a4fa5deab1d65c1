"""The team's real services, on free loopback ports."""

import shutil
from pathlib import Path

import pytest

from pipelines.team import Team


@pytest.fixture(scope="session")
def team_programs(require):
    require(shutil.which("weed"), "needs SeaweedFS's `weed` on the PATH")
    require(
        shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb")), "needs PostgreSQL"
    )


@pytest.fixture(scope="session")
def team(team_programs, tmp_path_factory):
    """All of them, running, with a Ray head of one CPU. A test that stops one starts it again."""
    team = Team(tmp_path_factory.mktemp("team"))
    team.configure(cpus=1, any_ports=True)
    try:
        team.start()
        yield team
    finally:
        team.stop()
