"""The one-pass protocols. Each turns a sequence's true and predicted boxes into errors for each frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracking import boxes
from tracking.boxes import Array


class Errors(NamedTuple):
    """For each frame that counts. NaN is a miss at every threshold."""

    overlap: Array
    distance: Array
    norm_distance: Array


def _errors(truth: Array, found: Array) -> Errors:
    true_centre, centre = (box[:, :2] + (box[:, 2:] - 1) / 2 for box in (truth, found))
    with np.errstate(invalid="ignore", divide="ignore"):
        # Dividing before subtracting is the benchmarks' order, and shows in the fifth decimal.
        relative = centre / truth[:, 2:] - true_centre / truth[:, 2:]
    distance, norm_distance = (
        np.sqrt((offset**2).sum(axis=1)) for offset in (centre - true_centre, relative)
    )
    return Errors(boxes.iou(truth, found), distance, norm_distance)


def _otb(truth: Array, found: Array) -> Errors:
    """OTB's own rule. A true box with any number at or below 0 misses on overlap, but hits on distance."""
    broken = (np.isnan(found).any(axis=1) | (found[:, 2:] <= 0).any(axis=1)) & ~np.isnan(truth).any(axis=1)
    found = found[np.maximum.accumulate(np.where(broken, 0, np.arange(len(found))))]
    found[0] = truth[0]
    return Errors(*(np.where((truth > 0).all(axis=1), error, -1) for error in _errors(truth, found)))


def _clips(truth: Array, found: Array) -> Errors:
    """Only frames with a true box count, less the one that the tracker was given."""
    counted = np.flatnonzero(boxes.is_valid(truth))[1:]
    found = np.where(boxes.is_valid(found)[:, None], found, np.nan)
    return _errors(truth[counted], found[counted])


@dataclass(frozen=True)
class Protocol:
    rule: Callable[[Array, Array], Errors]
    first_pixel: int
    """The coordinate of the top left pixel in the dataset's own files, to which its rule refers."""

    @property
    def origin(self) -> Array:
        """What to add to a 0-based box."""
        return self.first_pixel * np.array([1, 1, 0, 0])

    def errors(self, truth: Array, found: Array) -> Errors:
        return self.rule(truth + self.origin, found + self.origin)


PROTOCOLS = {"otb": Protocol(_otb, first_pixel=1), "clips": Protocol(_clips, first_pixel=0)}
