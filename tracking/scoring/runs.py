"""One pass of a tracker over a sequence: start on the first true box, and never reset."""

import time
from dataclasses import dataclass
from typing import Self

import numpy as np

from tracking import boxes
from tracking.base import Tracker
from tracking.boxes import Array, first_visible
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError


@dataclass(frozen=True)
class Result:
    boxes: Array
    """A row for each frame; NaN before the target first shows."""
    lost: Array
    seconds: float = 0.0
    """Spent in `update`, so without decoding."""
    rejected: list[int] | None = None
    """The frames that a quality gate kept out of the memory, if the tracker has one."""

    @property
    def updates(self) -> int:
        return int(boxes.is_valid(self.boxes).sum()) - 1

    @classmethod
    def standing_still(cls, truth: Array) -> Self:
        """The baseline: the first box, never moved."""
        return cls(np.tile(truth[first_visible(truth)], (len(truth), 1)), np.zeros(len(truth), bool))


def frame_rate(results: list[Result]) -> float:
    return sum(result.updates for result in results) / sum(result.seconds for result in results)


def one_pass(tracker: Tracker, sequence: Sequence) -> Result:
    start = sequence.start
    found, lost = np.full_like(sequence.boxes, np.nan), np.zeros(len(sequence.boxes), bool)
    seconds, rejected = 0.0, []
    for index, frame in enumerate(sequence.frames()):
        if index == start:
            found[index] = sequence.boxes[index]
            try:
                tracker.init(frame, found[index])
            except UserError as error:
                raise UserError(f"{sequence.name}, frame {index}: {error}") from error
        elif index > start:
            began = time.perf_counter()
            found[index], _, lost[index] = tracker.update(frame)
            seconds += time.perf_counter() - began
            if tracker.accepted is False:
                rejected.append(index)
    # Rounded as result files hold them, so that those score the same.
    return Result(found.round(3), lost, seconds, None if tracker.accepted is None else rejected)
