"""The quality gate: it watches the cues of recent frames, and says whether the last one is worth keeping."""

from collections import deque
from typing import Protocol

import numpy as np

from tracking.base import Run
from tracking.boxes import Array

GOOD_OVERLAP = 0.5
HISTORY = 20
CUES = 7
"""The box as shares of the image (4), the confidence, and the two appearance cues."""


class Gate(Protocol):
    def __call__(self, cues: Array, response: Array) -> bool: ...


class LearnedGate:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._history: deque[Array] = deque(maxlen=HISTORY)

    def __call__(self, cues: Array, response: Array) -> bool:
        self._history.append(self._run("evaluator.describe", cues[None], response[None]))
        if len(self._history) < HISTORY:
            return True
        [good] = self._run("evaluator.judge", np.stack(self._history, axis=1))
        return bool(good > 0.5)
