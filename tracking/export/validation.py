"""A tracker on validation video, with the score of each frame."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from tracking.base import Tracker
from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.results import Result

MAX_FRAMES = 600
"""Of each sequence."""


class Pass(NamedTuple):
    """The first row is the frame that the tracker started on."""

    labels: Sequence
    boxes: Array
    scores: Array


def follow(tracker: Tracker, labels: Sequence, frames: Iterable[Array]) -> Pass:
    frames = iter(frames)
    estimates = [tracker.init(next(frames), labels.boxes[0]), *map(tracker.update, frames)]
    return Pass(labels, np.array([e.box for e in estimates]), np.array([e.score for e in estimates]))


def opening(sequence: Sequence, length: int) -> tuple[Sequence, Iterable[Array]]:
    """The labels and the frames from where the target first shows."""
    span = slice(sequence.start, sequence.start + length)
    flags = None if sequence.flags is None else sequence.flags[span]
    labels = replace(sequence, boxes=sequence.boxes[span], flags=flags, polygons=None)
    return labels, islice(sequence.frames(), span.start, span.stop)


def auc(passes: list[Pass]) -> float:
    """By the protocol for users' own clips, whatever the dataset."""
    benchmark = Benchmark("clips", [one.labels for one in passes])
    return benchmark.score([Result(one.boxes) for one in passes]).values()["auc"]
