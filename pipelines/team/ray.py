"""The Ray head. `trackpipe cluster head` runs it, because one from `ray start` calls out."""

from contextlib import suppress
from pathlib import Path

import psutil

from pipelines.team.daemon import Command, Daemon
from pipelines.team.service import PYTHON, Service, inherited, listens
from pipelines.team.settings import Settings


def _command(settings: Settings, home: Path) -> Command:
    arguments = [
        *(*PYTHON, "-m", "pipelines", "cluster", "head"),
        *(f"--host={settings.host}", f"--port={settings.ports['ray']}", f"--folder={home}"),
        *([] if settings.cpus is None else [f"--cpus={settings.cpus}"]),
    ]
    return Command(arguments, inherited(settings) | settings.variables("AWS_", "RAY_AUTH_"))


def _answers(settings: Settings) -> bool:
    """The head's port opens before its raylet, without which no run can start."""
    head = Daemon(settings.folder, "ray").process()
    with suppress(psutil.NoSuchProcess):
        if head and any(child.name() == "raylet" and child.net_connections() for child in head.children()):
            return listens(settings.host, settings.ports["ray"])
    return False


SERVICE = Service("ray", _command, _answers, public_ports=("ray",))
