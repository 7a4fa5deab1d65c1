"""Timing something beside its baseline."""

import time
from collections.abc import Callable

import numpy as np

Row = tuple[str, float, str, float]
"""What is measured, its cost, its baseline, and the baseline's cost."""


def milliseconds(
    work: Callable[[], object], baseline: Callable[[], object], units: int, rounds: int = 5
) -> list[float]:
    """Each one's best time for a unit. They take turns, so that a busy machine slows both."""
    times = np.zeros((rounds, 2))
    for turn, side in np.ndindex(times.shape):
        began = time.perf_counter()
        (work, baseline)[side]()
        times[turn, side] = time.perf_counter() - began
    return (1000 * times.min(axis=0) / units).tolist()
