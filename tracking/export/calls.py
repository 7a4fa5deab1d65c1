"""The calls that a tracker makes on real frames: the examples to trace, check and calibrate graphs with."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from tracking import trackers
from tracking.base import Run
from tracking.boxes import Array
from tracking.config import TrackerConfig
from tracking.datasets.sequence import Sequence

FRAMES = 24
"""Enough to fill a memory and a gate's history, so that every call is made."""

_CHECKED = 5


class Call(NamedTuple):
    """Of one sample."""

    inputs: tuple[Array, ...]
    outputs: tuple[Array, ...]

    @property
    def shapes(self) -> tuple[tuple[int, ...], ...]:
        return tuple(array.shape for array in self.inputs)


Calls = dict[str, list[Call]]
"""By method."""


def record(
    name: str, settings: TrackerConfig, run: Run, sequences: Iterable[Sequence], every: int = 1
) -> Calls:
    """On the start of each sequence. It keeps each method's first call there, and one in `every` after it."""
    calls: Calls = {}
    made: Counter[str] = Counter()

    def recording(method: str, *arrays: Array) -> Any:
        result = run(method, *arrays)
        if made[method] % every == 0:
            sample = (tuple(np.array(part[:1]) for part in parts) for parts in (arrays, as_tuple(result)))
            calls.setdefault(method, []).append(Call(*sample))
        made[method] += 1
        return result

    tracker = trackers.module(name, "tracker").create(settings, recording)
    for sequence in sequences:
        made.clear()
        frames = islice(sequence.frames(), sequence.start, sequence.start + FRAMES)
        tracker.init(next(frames), sequence.boxes[sequence.start])
        for frame in frames:
            tracker.update(frame)
    return calls


def as_tuple(result: Any) -> tuple[Array, ...]:
    return result if isinstance(result, tuple) else (result,)


def error(run: Run, method: str, calls: list[Call]) -> float:
    """How far `run` is from the recorded outputs, as a share of the largest one.

    Rounding can flip a threshold inside a network, so of the calls with the same shapes the median counts.
    """
    by_shapes: dict[object, list[Call]] = {}
    for call in calls:
        by_shapes.setdefault(call.shapes, []).append(call)

    def of(call: Call) -> float:
        pairs = zip(as_tuple(run(method, *call.inputs)), call.outputs, strict=True)
        return np.max([np.abs(found - true).max() / max(np.abs(true).max(), 0.01) for found, true in pairs])

    return float(np.max([np.median(list(map(of, alike[-_CHECKED:]))) for alike in by_shapes.values()]))
