"""Which sequences and frames a sample is made of."""

from dataclasses import dataclass

import numpy as np

from tracking.store.shard import Stored, Window


@dataclass(frozen=True)
class Source:
    """One dataset's sequences, each with at least one window."""

    weight: float
    sequences: list[Stored]

    def pick(self, rng: np.random.Generator) -> Stored:
        return self.sequences[rng.integers(len(self.sequences))]

    def pick_other(self, rng: np.random.Generator, taken: Stored) -> Stored | None:
        if len(self.sequences) < 2:
            return None
        other = self.sequences[rng.integers(len(self.sequences) - 1)]
        return self.sequences[-1] if other == taken else other


@dataclass(frozen=True)
class Mixture:
    sources: list[Source]

    def pick(self, rng: np.random.Generator) -> Source:
        weights = np.array([source.weight for source in self.sources])
        return self.sources[rng.choice(len(weights), p=weights / weights.sum())]


def nearby_windows(
    rng: np.random.Generator, sequence: Stored, count: int, max_gap: int | None
) -> list[Window]:
    """One window, and others within `max_gap` frames of it. A still image supplies them all."""
    frames = sequence.window_frames()
    first = int(rng.integers(len(frames)))
    reach = int(frames[-1]) if max_gap is None else max_gap
    low, high = np.searchsorted(frames, [int(frames[first]) - reach, int(frames[first]) + reach + 1])
    indices = [first, *rng.integers(low, high, count - 1).tolist()]
    decoded = {index: sequence.window(index) for index in set(indices)}
    return [decoded[index] for index in indices]
