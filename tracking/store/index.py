"""What training samples from: every window of many shards, in one file that a node's workers all map.

A node builds the file from the shards' tables of contents the first time, and keeps it in its cache.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from filelock import FileLock

from tracking.boxes import Array
from tracking.datasets.threads import map_ahead
from tracking.files import forget_unused, replacing
from tracking.store.places import READERS, Place
from tracking.store.schema import WINDOW
from tracking.store.shard import Stored, contents
from tracking.store.window import Window

_SEQUENCE = np.dtype([("shard", "<i4"), ("row", "<i4"), ("frames", "<i8"), ("first", "<i8"), ("end", "<i8")])
"""`first` and `end` bound its windows."""


class _Tables(NamedTuple):
    sequences: Array
    windows: Array
    frames: Array
    """The windows' frame numbers."""


@dataclass(frozen=True, eq=False)
class Index:
    """Sequences that each have a window. Its pickle holds only their addresses."""

    rows: Mapping[Place, list[int]]
    cache: PathLike[str]
    only_videos: bool = False

    def videos(self) -> Self:
        """Those with more than one window."""
        return replace(self, only_videos=True)

    def __len__(self) -> int:
        return len(self._tables.sequences)

    def __getitem__(self, number: int) -> "Indexed":
        return Indexed(self, *self._tables.sequences[number].item())

    def __iter__(self) -> Iterator["Indexed"]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> Any:
        return Index, (self.rows, self.cache, self.only_videos)

    @cached_property
    def _shards(self) -> list[Place]:
        return list(self.rows)

    @cached_property
    def _tables(self) -> _Tables:
        described = repr((WINDOW, _SEQUENCE, [(str(shard), rows) for shard, rows in self.rows.items()]))
        cache = Path(self.cache)
        folder = cache / hashlib.sha256(described.encode()).hexdigest()[:32]
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "lock"):
            if not folder.exists():
                forget_unused(cache)
                _build(self.rows, folder)
            folder.touch()
        sequences, windows = _mapped(folder / "sequences", _SEQUENCE), _mapped(folder / "windows", WINDOW)
        if self.only_videos:
            sequences = sequences[sequences["end"] - sequences["first"] > 1]
        return _Tables(sequences, windows, windows["frame"])


class Indexed(NamedTuple):
    """One sequence of an index."""

    among: Index
    shard: int
    row: int
    frames: int
    first: int
    end: int

    @property
    def stored(self) -> Stored:
        return Stored(self.among._shards[self.shard], self.row)

    def window_frames(self) -> Array:
        """The frames that have a window, in order."""
        return self.among._tables.frames[self.first : self.end]

    def window(self, index: int) -> Window:
        """The window of `window_frames()[index]`."""
        return Window.of(self.among._tables.windows[self.first + index], self.among._shards[self.shard])


def _build(rows: Mapping[Place, list[int]], folder: Path) -> None:
    with replacing(folder) as draft:
        draft.mkdir()
        with (draft / "sequences").open("wb") as sequences, (draft / "windows").open("wb") as windows:
            end, tables = 0, map_ahead(contents, rows, READERS, ahead=16 * READERS)
            for shard, (table, own) in enumerate(zip(tables, rows.values(), strict=True)):
                boxes, records = table["boxes"], table["windows"]
                for row in own:
                    first, end = end, end + windows.write(records[row].as_buffer()) // WINDOW.itemsize
                    sequences.write(np.array((shard, row, len(boxes[row]) // 4, first, end), _SEQUENCE).data)


def _mapped(file: Path, dtype: np.dtype) -> Array:
    return np.asarray(np.memmap(file, dtype, "r")) if file.stat().st_size else np.empty(0, dtype)
