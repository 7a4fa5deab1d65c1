"""A process that outlives the command that starts it, and that a later command can find and end."""

import os
import signal
import subprocess
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from tracking.files import read_json, write_json

STOP_SECONDS = 30
_MARK = "TRACKPIPE_DAEMON"
# A shell makes its background jobs ignore SIGINT, with which Prefect's worker stops itself.
_IN_BACKGROUND = '/usr/bin/env --default-signal=INT,QUIT "$@" >&2 & echo $!'
_CLOCK_SLACK_SECONDS = 2


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    variables: Mapping[str, str] = field(repr=False)
    """Credentials go here, since every user of a machine can read the arguments."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """For `subprocess`."""


class Daemon:
    def __init__(self, folder: Path, name: str) -> None:
        self.home = folder / name
        self.log = folder / "logs" / f"{name}.log"
        self._record = folder / "running" / f"{name}.json"

    def start(self, command: Command) -> None:
        """The shell exits at once, so the process is no descendant of this one, which ends them all."""
        mark = uuid.uuid4().hex
        self.log.parent.mkdir(exist_ok=True)
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        write_json(self._record, {"pid": os.getpid(), "since": 0, "mark": mark})  # In case this is killed.
        with self.log.open("ab") as log:
            pid = subprocess.check_output(
                ["/bin/sh", "-c", _IN_BACKGROUND, "-", *command.arguments],
                env={**command.variables, _MARK: mark},
                stdin=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                **{"cwd": self.home, **command.options},
            )
        with suppress(psutil.NoSuchProcess):
            since = psutil.Process(int(pid)).create_time()
            write_json(self._record, {"pid": int(pid), "since": since, "mark": mark})

    def process(self) -> psutil.Process | None:
        """None if it has ended, even if another process has its id now."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            record = read_json(self._record)
            process = psutil.Process(record["pid"])
            # A start time shifts as the clock is set, and a process can write over its environment.
            is_as_old = abs(process.create_time() - record["since"]) < _CLOCK_SLACK_SECONDS
            if (is_as_old or _bears(process, record["mark"])) and _alive([process]):
                return process
        return None

    def family(self) -> set[psutil.Process]:
        """With its descendants. Those that a crash has orphaned are known by their environment."""
        if not self._record.exists():
            return set()
        mark, found = read_json(self._record)["mark"], set()
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                found = {process, *process.children(recursive=True)}
        return found | {other for other in psutil.process_iter() if _bears(other, mark)}

    def stop(self, number: signal.Signals) -> bool:
        """Asks first, and kills what is left. False if it wasn't started."""
        if not self._record.exists():
            return False
        family = self.family()
        if process := self.process():
            _end([process], number)
        _end(family | self.family(), signal.SIGKILL)
        self._record.unlink()
        return True


def _bears(process: psutil.Process, mark: str) -> bool:
    with suppress(psutil.Error):
        return process.pid != os.getpid() and process.environ().get(_MARK) == mark
    return False


def _end(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in (processes := list(processes)):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
    deadline = time.monotonic() + STOP_SECONDS
    while _alive(processes) and time.monotonic() < deadline:
        time.sleep(0.05)


def _alive(processes: Iterable[psutil.Process]) -> bool:
    """In a container, nothing may reap an orphan. A zombie holds its ports until its last thread ends."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and (
                process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            ):
                return True
    return False
