"""The team's real services, on free loopback ports."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pipelines.team import Team, settings

# Each of pytest's processes has its own ports, or one in a hundred pairs of teams would draw the same.
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    first, step = int(worker.removeprefix("gw")), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    settings.SPARE_PORTS = settings.SPARE_PORTS[first::step]


@pytest.fixture(scope="session")
def team_programs(require):
    require(shutil.which("weed"), "needs SeaweedFS's `weed` on the PATH")
    require(
        shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb")), "needs PostgreSQL"
    )


def running_team(team_programs, tmp_path_factory):
    """All of them, with a Ray head of one CPU. A test that stops one starts it again.

    Idle, they take a fifth of a core, so each user makes this a fixture of its own scope.
    """
    team = Team(tmp_path_factory.mktemp("team"))
    team.configure(cpus=1, any_ports=True)
    try:
        team.start()
        yield team
    finally:
        team.stop()


@pytest.fixture
def isolated(require, tmp_path):
    """Runs a command in a network with only loopback, and gives the attempts to reach anything else."""
    # As root, a user namespace would have no account for PostgreSQL.
    unshare = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    programs = all(map(shutil.which, ("unshare", "ip", "strace")))
    require(programs and not subprocess.call([*unshare, "true"]), "needs network namespaces, ip and strace")
    watch = ["strace", "-f", "--seccomp-bpf", "--trace=bind,connect,sendto", "-s0", "-o", tmp_path / "calls"]

    def run(command, variables=None):
        inside = [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "-", *watch, *command]
        subprocess.run(inside, env=os.environ | (variables or {}), check=True, timeout=600)
        calls = (tmp_path / "calls").read_text().splitlines()
        calls = [call for call in calls if "AF_INET" in call or "docker.sock" in call]
        assert calls
        return {c for c in calls if "htons(53)" in c or not re.search(r'"(::1|(::ffff:)?127\.0\.0\.1)"', c)}

    return run
