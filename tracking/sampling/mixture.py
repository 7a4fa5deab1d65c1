"""Which sequences and frames a sample is made of."""

from bisect import bisect, bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tracking.store.index import Index, Indexed
from tracking.store.window import Window


@dataclass(frozen=True)
class Source:
    """One dataset's sequences, each with at least one window."""

    weight: float
    sequences: Index

    def pick(self, rng: np.random.Generator) -> Indexed:
        return self.sequences[_below(len(self.sequences), rng)]

    def pick_other(self, rng: np.random.Generator, taken: Indexed) -> Indexed | None:
        if (count := len(self.sequences)) < 2:
            return None
        other = self.sequences[_below(count - 1, rng)]
        return self.sequences[count - 1] if other == taken else other


@dataclass(frozen=True)
class _Watched(Source):
    picked: list[Indexed]

    def pick(self, rng: np.random.Generator) -> Indexed:
        self.picked.append(sequence := super().pick(rng))
        return sequence

    def pick_other(self, rng: np.random.Generator, taken: Indexed) -> Indexed | None:
        if other := super().pick_other(rng, taken):
            self.picked.append(other)
        return other


@dataclass(frozen=True)
class Mixture:
    sources: list[Source]

    def pick(self, rng: np.random.Generator) -> Source:
        return self.sources[bisect(self._sums, rng.random() * self._sums[-1])]

    def drawn_by(self, draw: Callable[["Mixture"], object]) -> list[Indexed]:
        """The sequences that a function picks."""
        picked: list[Indexed] = []
        draw(Mixture([_Watched(source.weight, source.sequences, picked) for source in self.sources]))
        return picked

    @cached_property
    def _sums(self) -> list[float]:
        return list(accumulate(source.weight for source in self.sources))


def nearby_windows(rng: np.random.Generator, sequence: Indexed, *gaps: float) -> list[Window]:
    """One window, then another within each gap of it, in frames. A still image supplies them all."""
    frames = sequence.window_frames().data  # Searched in place, so a long video costs no more.
    indices = [_below(len(frames), rng)]
    frame = frames[indices[0]]
    for gap in gaps:
        first = bisect_left(frames, frame - gap)
        indices.append(first + _below(bisect(frames, frame + gap) - first, rng))
    windows = {index: sequence.window(index) for index in indices}
    return [windows[index] for index in indices]


def _below(count: int, rng: np.random.Generator) -> int:
    return int(rng.random() * count)  # `integers` takes five times as long.
