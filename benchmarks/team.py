"""A team's commands, with the real services, on the clips of `pipeline` and on ten times as many."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.commands import growth, seconds, seconds_to_serve
from benchmarks.pipeline import SHORT, make_workspace
from benchmarks.timing import Row
from pipelines.team import Team
from pipelines.workspace import git

_LINES = {
    "services status": "services status",
    "services env": "services env",
    "doctor, with the services": "doctor",
    "schedule add": "schedule add --cron=@yearly",
    "schedule trigger, which trains": "schedule trigger --wait",
    "schedule trigger, with nothing new": "schedule trigger --wait",
    "schedule list": "schedule list",
    "schedule pause": "schedule pause",
    "schedule resume": "schedule resume",
    "schedule remove": "schedule remove",
}


def _timed(folder: Path, times: int) -> dict[str, float]:
    workspace, team = make_workspace(folder, times), Team(folder / "services")
    os.environ["TRACKPIPE_SERVICES"] = str(team.folder)
    try:
        found = {"services start": seconds(workspace, "trackpipe", "services", "start", "--free-ports")}
        with mock.patch.dict(os.environ, team.variables()):
            _commit(workspace)
            found |= {name: seconds(workspace, "trackpipe", *line.split()) for name, line in _LINES.items()}
            found["cluster join"] = seconds_to_serve(folder, "cluster", "join", "--folder=node")
        return found | {"services stop": seconds(workspace, "trackpipe", "services", "stop")}
    finally:
        team.stop()


def _commit(workspace: Path) -> None:
    seconds(workspace, "dvc", "remote", "add", "--default", "team", "s3://trackpipe/bench")
    seconds(workspace, "trackpipe", "run", "split", "--set=intake.settle_minutes=0", *SHORT.split())
    git.run(workspace, "add", ".")
    git.run(workspace, "-c", "user.name=bench", "-c", "user.email=bench@localhost", "commit", "-m", "Start")


def rows(folder: Path) -> Iterator[Row]:
    return growth(*(_timed(folder / str(times), times) for times in (1, 10)))
