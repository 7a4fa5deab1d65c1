"""Whole files that the driver and its workers leave for each other, on a disk or on S3."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from tracking.errors import UserError
from tracking.files import replacing
from tracking.store.outages import patiently
from tracking.store.places import Place, Remote

KEPT_DAYS = 14


def write(place: Place, data: bytes | memoryview) -> None:
    """The file appears whole or not at all, even if the machine loses power."""
    if isinstance(place, Remote):
        patiently(lambda: place.server.files.pipe_file(place.path, bytes(data)))
        return
    with replacing(place) as draft, draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def read(place: Place) -> bytes:
    if isinstance(place, Remote):
        return patiently(lambda: place.server.files.cat_file(place.path))
    return place.read_bytes()


def listing(folder: Place) -> dict[str, float]:
    """When each file under a folder was written, by its path from there."""
    if isinstance(folder, Path):
        times = {}
        for file in folder.rglob("*"):
            with suppress(FileNotFoundError):
                if file.is_file():
                    times[file.relative_to(folder).as_posix()] = file.stat().st_mtime
        return times
    found: dict[str, Any] = patiently(lambda: folder.server.files.find(folder.path, detail=True))
    files = {key: of for key, of in found.items() if of["size"]}  # Some servers list empty folders too.
    return {key.removeprefix(f"{folder.path}/"): of["LastModified"].timestamp() for key, of in files.items()}


def remove(folder: Place, names: list[str]) -> None:
    """Each name is a file or a folder."""
    for name in names:
        place = folder / name
        with suppress(FileNotFoundError):
            if isinstance(place, Remote):
                patiently(partial(place.server.files.rm, place.path, recursive=True))
            elif place.is_dir():
                shutil.rmtree(place)
            else:
                place.unlink()


def sweep(folder: Place, unwanted: Callable[[str], bool] = lambda _name: False) -> None:
    """Removes the subfolders that are unwanted, or that nobody has written to for a long time."""
    files, oldest = listing(folder), time.time() - KEPT_DAYS * 86400
    names = {path.partition("/")[0] for path in files}
    recent = {path.partition("/")[0] for path, written in files.items() if written > oldest}
    remove(folder, [name for name in names if unwanted(name) or name not in recent])


@contextmanager
def probe(shelf: Place) -> Iterator[Callable[[], None]]:
    """Leaves a file, and yields a check that a node finds it. Neither waits for a server that is away."""
    name = f"probe-{uuid.uuid4().hex}"
    _touch(shelf / name)
    try:
        yield partial(_find, shelf / name)
    finally:
        remove(shelf, [name])


def _touch(place: Place) -> None:
    try:
        if isinstance(place, Remote):
            place.server.files.pipe_file(place.path, b"probe")
        else:
            write(place, b"probe")
    except Exception as error:
        raise UserError(
            f"Can't write to {str(place).rpartition('/')[0]}: {error}. "
            "Check the DVC remote's address, AWS_ENDPOINT_URL and the AWS credentials."
        ) from error


def _find(place: Place) -> None:
    try:
        place.server.files.info(place.path) if isinstance(place, Remote) else place.stat()
    except Exception as error:
        raise UserError(
            f"it doesn't see the driver's store ({type(error).__name__}: {error}). "
            "Start it with the same AWS variables, or mount the remote's folder there."
        ) from error
