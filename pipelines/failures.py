"""What to tell the user of an exception."""

import errno
import os
import shutil
import textwrap
from contextlib import suppress

from pipelines import terminal
from tracking.errors import UserError

_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full")


def of_user(error: BaseException, machine: str = "this machine") -> str | None:
    """The message, if it is the user's to fix."""
    cause: BaseException | None = error
    while cause:  # By its text, as Arrow, SQLite and Ray each have an exception of their own for it.
        if any(sign in str(cause) for sign in _FULL):
            return _full_disk(machine, cause.filename if isinstance(cause, OSError) else None)
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, ModuleNotFoundError) and _is_light_install():
        return (
            f"This needs {error.name}, and trackpipe-light only tracks with an exported bundle's folder. "
            "Install the full trackpipe for the rest."
        )
    return str(error) if isinstance(error, UserError) else None


def _full_disk(machine: str, path: object) -> str:
    place = f"{machine}, at {path}" if path else machine
    return f"A disk is full on {place}. Make room and run again; finished work and checkpoints are kept."


def _is_light_install() -> bool:
    from importlib import metadata

    return any(True for _ in metadata.distributions(name="trackpipe-light"))


def last_line(error: BaseException) -> str:
    """Ray's errors hold the worker's whole traceback, which ends with the cause."""
    return textwrap.shorten(str(error).strip().rpartition("\n")[2], 240)


def unforeseen(error: Exception) -> str:
    """On a full disk, SQLite and Prefect also fail in ways that don't say so."""
    with suppress(OSError):
        if terminal.log_file and shutil.disk_usage(terminal.log_file).free < 1 << 20:
            return _full_disk("this machine", terminal.log_file.parent)
    place = f"in {terminal.log_file}" if terminal.log_file else "above"
    return (
        f"{type(error).__name__}: {last_line(error)}\n"
        f"The traceback is {place}. If it names nothing that you can mend, report it as a fault in trackpipe."
    )
