"""Choosing the score under which a target counts as lost.

Labelled video seldom shows a target leaving, so each sequence is also tracked with a pan that drops it.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from tracking import boxes
from tracking.base import Tracker
from tracking.boxes import Array
from tracking.datasets.sequence import Flag, Sequence
from tracking.export.validation import Pass, follow, opening
from tracking.runtimes.graphs import Lost

_PAN_FRAMES = 40
_PAN_SPEED = 1 / 6
"""In target widths a frame."""
_LEAST_KEPT = 0.25
"""Of the frame's width."""
_TRACKED_OVERLAP = 0.5
_THRESHOLDS = np.arange(1, 100) / 100


def departure(tracker: Tracker, sequence: Sequence) -> Pass:
    """The frame's nearer side closes in, from one width before the target to 1.5 widths past it."""
    labels, frames = opening(sequence, _PAN_FRAMES)
    truth, pictures = labels.boxes.astype(float), iter(frames)
    first = next(pictures)
    width = first.shape[1]
    mirrored = boxes.centre(truth[0])[0] > width / 2
    if mirrored:
        truth[:, 0] = width - truth[:, 0] - truth[:, 2]
    left, _, size, _ = truth[0]
    panned = left + size * np.minimum(_PAN_SPEED * np.arange(len(truth)) - 1, 2.5)
    cuts = panned.clip(0, (1 - _LEAST_KEPT) * width).astype(int)
    truth[:, 0] -= cuts
    truth[truth[:, 0] + truth[:, 2] <= 0] = np.nan
    views = (
        np.ascontiguousarray((picture[:, ::-1] if mirrored else picture)[:, cut:])
        for picture, cut in zip(chain([first], pictures), cuts, strict=True)
    )
    return follow(tracker, replace(labels, boxes=truth), views)


def calibrate(passes: list[Pass], least: float) -> Lost | None:
    """The threshold from `least` up that best tells well-tracked frames from those without the target.

    None if there are not both kinds.
    """
    tracked, gone = scores_by_kind(passes)
    if not len(tracked) or not len(gone):
        return None
    thresholds = np.array([least, *_THRESHOLDS[least < _THRESHOLDS]])
    recall, false_alarms = (np.sort(kind).searchsorted(thresholds) / len(kind) for kind in (gone, tracked))
    merit = recall - false_alarms
    ties = np.flatnonzero(merit == merit.max())
    best = ties[len(ties) // 2]
    return Lost(below=thresholds[best], recall=recall[best], false_alarms=false_alarms[best])


def scores_by_kind(passes: list[Pass]) -> tuple[Array, Array]:
    """Those of the well-tracked frames, and of the frames that are known not to show the target."""
    tracked, gone = [], []
    for labels, found, scores in passes:
        overlaps = boxes.iou(found, labels.boxes)
        tracked.append(scores[1:][(labels.visible & (overlaps > _TRACKED_OVERLAP))[1:]])
        gone.append(scores[~labels.visible & ~labels.flagged(Flag.UNLABELLED)])
    return np.concatenate(tracked), np.concatenate(gone)
