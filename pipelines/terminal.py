"""What the user sees. Results go to `out`; progress and errors go to `err`."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

Advance = Callable[[int, int], None]
"""Takes the work done and the total."""

SECONDS_BETWEEN_LINES = 30

_plain = partial(Console, markup=False, highlight=False, emoji=False, soft_wrap=True)
out, err = _plain(), _plain(stderr=True)

_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeRemainingColumn(),
    console=err,
    transient=True,
    refresh_per_second=2,
    redirect_stdout=False,
    redirect_stderr=False,
    disable=not err.is_terminal,
)
_bars_lock = Lock()
log_file: Path | None = None


def divert_noise(log: Path) -> None:
    """From now on only `out` and `err` reach the user. What libraries and children print goes to the log."""
    global log_file
    is_first, log_file = log_file is None, log
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as file:
        for console, stream in ((out, sys.stdout), (err, sys.stderr)):
            stream.flush()
            if is_first:
                console.file = os.fdopen(
                    os.dup(stream.fileno()), "w", encoding=stream.encoding, errors="replace"
                )
            os.dup2(file.fileno(), stream.fileno())


@contextmanager
def progress(name: str) -> Iterator[Advance]:
    """Shows a bar with the time left or, where there is no terminal, a line now and then."""
    with _bars_lock:
        _bars.start()
        bar = _bars.add_task(name, total=None)
        task = _bars.tasks[-1]
    last_line = time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal last_line
        if task.total is None:  # Work that was done before doesn't count towards the speed.
            _bars.reset(bar, total=total, completed=done)
        _bars.update(bar, completed=done, total=total)
        if _bars.disable and task.time_remaining and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            err.print(f"  {name}: {task.percentage:.0f}%, about {duration(task.time_remaining)} left")

    try:
        yield advance
    finally:
        with _bars_lock:
            _bars.remove_task(bar)
            if not _bars.tasks and not _bars.disable:
                _bars.stop()


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return (
        f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    out.print(table)


def print_json(value: object) -> None:
    out.print(json.dumps(value, indent=1))


def print_result(as_json: bool, value: object, *lines: str) -> None:
    print_json(value) if as_json else out.print(*lines, sep="\n")
