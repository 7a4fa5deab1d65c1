"""95% intervals for a score that varies with the seed and with the choice of sequences."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tracking.boxes import Array

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None
    """The interval is the mean plus or minus this. A single number has none."""


def estimate(scores: Array) -> Estimate:
    """`scores` has a row for each seed and a column for each sequence. They may be paired differences.

    The seeds' means and the sequences' means each give a Student's t margin, and those add in squares.
    That errs on the wide side. A bootstrap would be far too narrow: it can't see past two or three seeds.
    """
    margins = [_margin(means) for means in (scores.mean(axis=1), scores.mean(axis=0)) if len(means) > 1]
    return Estimate(float(scores.mean()), float(np.linalg.norm(margins)) if margins else None)


def _margin(sample: Array) -> float:
    return student(len(sample) - 1) * sample.std(ddof=1) / np.sqrt(len(sample))


@cache
def student(freedom: int) -> float:
    """The bound on |t|. Written as √freedom · tan(angle), t has the density cos(angle)^(freedom − 1)."""
    angles = np.linspace(0, np.pi / 2, 20_001)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.cumulative_sum(density[1:] + density[:-1], include_initial=True)
    return np.sqrt(freedom) * np.tan(np.interp(CONFIDENCE * mass[-1], mass, angles))
