"""What a reader of one layout provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tracking.datasets.sequence import Sequence

Entry = Callable[[], list[Sequence]]
"""Reads a part of a dataset, or raises `UserError`. One bad part doesn't hide the others."""


@dataclass(frozen=True)
class Layout:
    recognises: Callable[[Path], bool]
    entries: Callable[[Path, str | None], Iterator[Entry]]
    """Takes the root and the split."""
    protocol: str | None
    """How it is scored. Still images can't be."""
    splits: tuple[str, ...] = ()
    """Its official splits, the default one first."""
    benchmark_size: int | None = None
    """The sequences in the whole benchmark, so that a score on fewer can say so."""
