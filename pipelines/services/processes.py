"""How a command is told to stop, and how it leaves nothing running."""

import gc
import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

scratch_folders: list[Path] = []
"""Deleted by `leave`, once no child can write to them."""


class Interrupted(Exception):
    def __init__(self, number: int) -> None:
        super().__init__(f"interrupted by {signal.Signals(number).name}")
        self.exit_code = 128 + number


class Stop:
    """Asks threads to stop at their next `check`. The first cause is the one that is reported."""

    def __init__(self) -> None:
        self.cause: Exception | None = None

    def request(self, cause: Exception) -> None:
        self.cause = self.cause or cause

    def check(self) -> None:
        if self.cause:
            raise self.cause

    def on_signals(self) -> None:
        """Ray and Prefect install handlers of their own as they start, so call it again after them."""
        handle_signals(self._handle)

    def _handle(self, number: int, _frame: object) -> None:
        if isinstance(self.cause, Interrupted) and number == signal.SIGINT:
            leave(self.cause.exit_code)  # A second Ctrl-C doesn't wait.
        self.request(Interrupted(number))


def listen() -> Stop:
    stop = Stop()
    stop.on_signals()
    return stop


def collect_garbage_seldom() -> None:
    """Importing the stack makes millions of objects, and looking through them takes a fifth of that time."""
    gc.set_threshold(100_000)


def handle_signals(handler: Callable[[int, Any], object]) -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # Respects nohup.
            signal.signal(number, handler)


def leave(code: int) -> NoReturn:
    """Ends this process and all its descendants.

    A normal exit would wait on threads that are blocked in Ray, and `ray.shutdown` aborts the process
    under them.
    """
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, RuntimeError):
            stream.flush()
    frozen: set[psutil.Process] = set()
    while running := set(psutil.Process().children(recursive=True)) - frozen:
        _signal(running, signal.SIGSTOP)  # So that none starts another, or is orphaned before it is found.
        frozen |= running
    _signal(frozen, signal.SIGKILL)
    psutil.wait_procs(frozen, timeout=1)
    for folder in scratch_folders:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(code)


def _signal(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
