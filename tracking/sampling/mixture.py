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


def nearby_windows(rng: np.random.Generator, sequence: Stored, *gaps: float) -> list[Window]:
    """One window, then another within each gap of it, in frames. A still image supplies them all."""
    frames = sequence.window_frames()
    indices = [int(rng.integers(len(frames)))]
    for gap in gaps:
        near = np.flatnonzero(np.abs(frames - frames[indices[0]]) <= gap)
        indices.append(int(rng.choice(near)))
    decoded = {index: sequence.window(index) for index in set(indices)}
    return [decoded[index] for index in indices]
