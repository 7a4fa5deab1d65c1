"""Running a tracker over a sequence, through the calls that any user makes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tracking import lockstep
from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.scoring import regions
from tracking.scoring.results import Code, Result

if TYPE_CHECKING:
    from tracking.base import Tracker  # It needs OpenCV, and scoring files doesn't.

RESTART_AFTER = 5
"""The frames from a failure to the next start."""


def one_pass(tracker: Tracker, sequence: Sequence, start: int | None = None) -> Result:
    """Starts on a true box, by default the first that is visible, and never resets."""
    start = sequence.start if start is None else start
    run = _Run(tracker, sequence)
    for index, frame in enumerate(sequence.frames()):
        if index == start:
            run.start(index, frame)
        elif index > start:
            run.update(index, frame)
    return run.result()


def with_resets(tracker: Tracker, sequence: Sequence) -> Result:
    """VOT's baseline experiment: a box that misses the truth is a failure, and the tracker starts afresh."""
    run, truth, visible = _Run(tracker, sequence), regions.of(sequence), sequence.visible
    codes, start = np.full(len(truth), Code.SKIPPED, np.int8), 0
    for index, frame in enumerate(sequence.frames()):
        if index == start and not visible[index]:
            start += 1
        elif index == start:
            run.start(index, frame)
            codes[index] = Code.STARTED
        elif index > start:
            found = regions.corners(run.update(index, frame)[None])
            failed = visible[index] and not regions.overlaps(truth[[index]], found, frame.shape[1::-1])[0]
            codes[index] = Code.FAILED if failed else Code.TRACKED
            if failed:
                start = index + RESTART_AFTER
    return run.result(codes)


class _Run:
    """Calls a tracker, and notes what it gives and how long it takes."""

    def __init__(self, tracker: Tracker, sequence: Sequence) -> None:
        self._tracker, self._sequence = tracker, sequence
        self._boxes = np.full(sequence.boxes.shape, np.nan)
        self._lost, self._seconds = np.zeros(len(self._boxes), bool), np.zeros(len(self._boxes))
        self._rejected: list[int] = []

    def start(self, index: int, frame: Array) -> None:
        began = lockstep.clock()
        try:
            self._tracker.init(frame, self._sequence.boxes[index].copy())
        except UserError as error:
            raise UserError(f"{self._sequence.name}, frame {index}: {error}") from error
        self._note(index, self._sequence.boxes[index], began)

    def update(self, index: int, frame: Array) -> Array:
        began = lockstep.clock()
        box, _, self._lost[index] = self._tracker.update(frame)
        self._note(index, np.array(box), began)
        if self._tracker.accepted is False:
            self._rejected.append(index)
        return self._boxes[index]

    def result(self, codes: Array | None = None) -> Result:
        rejected = self._rejected or (None if self._tracker.accepted is None else [])
        return Result(self._boxes, self._lost, self._seconds, rejected, codes)

    def _note(self, index: int, box: Array, began: float) -> None:
        self._seconds[index] = lockstep.clock() - began
        self._boxes[index] = box.round(3)  # As result files hold it, so that those score the same.
