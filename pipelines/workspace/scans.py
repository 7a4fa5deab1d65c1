"""Noticing that a source has changed, from names, sizes and times. No file is read."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pipelines.workspace import fingerprint
from tracking.datasets.sequence import Sequence

_DVC_IGNORE = ".dvcignore"

FileState = tuple[str, int, object]
"""A name, a size, and a time or an ETag. The size of a broken link is -1."""


class Scan(NamedTuple):
    digest: str
    files: int
    bytes: int
    suits_dvc: bool
    """DVC can't hash a folder with a broken link or a .dvcignore in it."""


def scan(*roots: Path) -> Scan | None:
    """Of folders or files. None if there is nothing there."""
    digest, files, size, suits_dvc = hashlib.sha256(), 0, 0, True
    for state in (state for root in roots for state in _states(root)):
        suits_dvc &= state[1] >= 0 and not state[0].endswith(_DVC_IGNORE)
        if not state[0].endswith(_DVC_IGNORE):
            digest.update(repr(state).encode())
            files, size = files + 1, size + state[1]
    return Scan(digest.hexdigest()[:16], files, size, suits_dvc) if files else None


class States:
    """Of the files that it is asked about. On S3 it lists their folders, which saves a request for each."""

    def __init__(self) -> None:
        self._listed = lru_cache(maxsize=16)(_listing)

    def identity(self, sequences: list[Sequence]) -> str:
        """Changes with their labels, and with the names, sizes and times of their footage."""
        footages = dict.fromkeys(sequence.footage for sequence in sequences)
        files = [self._of(file) for footage in footages for file in footage.sources]
        return fingerprint.of_value([of_labels(sequences), files])

    def _of(self, file: Any) -> FileState:
        if isinstance(file, Path):
            return _local(str(file), str(file))
        found = self._listed(file.parent).get(file.path, {"size": -1})
        return str(file), found["size"], found.get("ETag")


def written_since(root: Any, moment: float) -> list[str]:
    """The files under a folder, by their paths from it. A copy may keep its time, so its status counts."""
    if not isinstance(root, Path):
        found = root.fs.find(root.path, detail=True).items()
        root.fs.invalidate_cache()
        keys = (key for key, file in found if file["LastModified"].timestamp() > moment)
        return [key.removeprefix(root.path).lstrip("/") for key in keys]  # A bucket's path ends in a slash.
    names = (name for name, size, _ in _states(root) if size >= 0)
    return [name for name in names if (root / name).stat().st_ctime > moment]


def of_labels(sequences: list[Sequence]) -> str:
    digest = hashlib.sha256()
    for sequence in sequences:
        digest.update(repr((sequence.name, sequence.group, sequence.footage.upright)).encode())
        for array in (sequence.boxes, sequence.flags, sequence.polygons):
            digest.update(b"none" if array is None else array.tobytes())
    return digest.hexdigest()[:16]


def _listing(folder: Any) -> dict[str, Any]:
    found = folder.fs.ls(folder.path, detail=True, refresh=True)
    folder.fs.invalidate_cache(folder.path)
    return {file["name"]: file for file in found}


def _local(path: str, name: str) -> FileState:
    try:
        status = os.stat(path)  # noqa: PTH116 - Making a Path takes longer than this call.
    except FileNotFoundError:  # The reader reports it, if it matters.
        return name, -1, 0
    return name, status.st_size, status.st_mtime_ns


def _states(root: Any) -> Iterator[FileState]:
    if not isinstance(root, Path):
        for key, found in sorted(root.fs.find(root.path, detail=True).items()):
            if "/." not in (name := key.removeprefix(root.path.rstrip("/"))).removesuffix(_DVC_IGNORE):
                yield name, found["size"], found.get("ETag")
        root.fs.invalidate_cache()
    elif root.is_file():
        yield _local(str(root), root.name)
    else:
        for parent, folders, names in os.walk(root, followlinks=True):
            here = Path(parent).resolve()
            visible = sorted(name for name in folders if name[0] != ".")
            # A link to a folder above would loop.
            folders[:] = [name for name in visible if not here.is_relative_to((here / name).resolve())]
            shown = sorted(name for name in names if name[0] != "." or name == _DVC_IGNORE)
            prefix = f"{parent}/"[len(str(root)) + 1 :]
            yield from (_local(f"{parent}/{name}", prefix + name) for name in shown)
