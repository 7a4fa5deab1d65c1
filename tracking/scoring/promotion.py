"""Whether a candidate is better than the champion, from their paired scores."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tracking.boxes import Array
from tracking.scoring import bootstrap
from tracking.scoring.intervals import student

MIN_FAMILIES = 10
TOLERATED_LOSS = 0.01


class Gain(NamedTuple):
    mean: float
    low: float
    high: float
    families: int

    @property
    def is_better(self) -> bool:
        return self.low > 0

    @property
    def is_worse(self) -> bool:
        """By enough to matter."""
        return self.high < 0 and self.mean < -TOLERATED_LOSS


def gain(differences: Array, families: Sequence[str]) -> Gain:
    """The mean gain, with a 95% interval from a bootstrap over two or more families.

    Sequences of one family, such as the targets in one video, rise and fall together, so they count as one.
    A plain percentile interval is too narrow for few, so its tails move out as far as Student's t would.
    """
    _, family = np.unique(families, return_inverse=True)
    means = np.bincount(family, differences) / np.bincount(family)
    count = len(means)
    tail = NormalDist().cdf(-student(count - 1) * np.sqrt(count / (count - 1)))
    low, high = np.quantile(bootstrap.draws(count) @ means / count, [tail, 1 - tail])
    return Gain(float(means.mean()), float(low), float(high), count)
