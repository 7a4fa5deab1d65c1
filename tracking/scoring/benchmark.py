"""Sequences that are scored together, and the files that hold a tracker's results on them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracking.datasets import boxfile
from tracking.datasets.sequence import Sequence
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.runs import Result
from tracking.scoring.scores import Scores


@dataclass(frozen=True)
class Benchmark:
    protocol: str
    sequences: list[Sequence]
    full_size: int | None = None
    """The sequences in the official set, if it is one."""

    def score(self, results: list[Result]) -> Scores:
        return Scores.of(self.protocol, [sequence.boxes for sequence in self.sequences], results)

    def standing_still(self) -> list[Result]:
        return [Result.standing_still(sequence.boxes) for sequence in self.sequences]

    def summary(self, results: list[Result]) -> dict[str, float]:
        return self.score(results).summary() | ({"of_sequences": self.full_size} if self.full_size else {})

    def write(self, folder: Path, results: list[Result]) -> None:
        """A file for each sequence, in the dataset's own coordinates."""
        for sequence, result in zip(self.sequences, results, strict=True):
            boxfile.write(folder / f"{sequence.name}.txt", result.boxes + PROTOCOLS[self.protocol].origin)

    def read(self, folder: Path) -> list[Result]:
        """Result files hold no lost flags and no times."""
        origin = PROTOCOLS[self.protocol].origin
        found = (boxfile.read(folder / f"{sequence.name}.txt") - origin for sequence in self.sequences)
        return [Result(boxes, np.zeros(len(boxes), bool)) for boxes in found]


def coverage(sequences: int, full_size: int | None) -> str:
    return f"{sequences} of {full_size} (partial)" if full_size and sequences < full_size else str(sequences)
