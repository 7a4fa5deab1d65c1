"""FQTrack on a video: search with the memory, judge the result, and remember it if it is good."""

from collections.abc import Callable

import numpy as np

from tracking import boxes
from tracking.base import Run, Tracker
from tracking.boxes import Array
from tracking.crops import View
from tracking.fqtrack.appearance import Appearance
from tracking.fqtrack.config import FQModel, Settings
from tracking.fqtrack.gate import Gate, LearnedGate
from tracking.fqtrack.memory import Memory

GOOD_SCORE = 0.6


def memory_view(model: FQModel, box: Array) -> View:
    return View.square(box, model.memory_context * float(boxes.extent(box)), model.memory_size)


def search_view(model: FQModel, box: Array) -> View:
    return View.square(box, model.search_context * float(boxes.extent(box)), model.search_size)


class FQTrack(Tracker):
    settings: Settings

    def __init__(self, settings: Settings, run: Run, new_gate: Callable[[], Gate] | None) -> None:
        super().__init__(settings, run)
        self._new_gate = new_gate

    def _start(self, frame: Array) -> None:
        self.memory = Memory(self._entry(frame), self.settings.inference)
        if self._new_gate:
            self.accepted, self._gate = True, self._new_gate()
            self._appearance = Appearance(
                self._run, self.settings.metricnet.model.patch_size, frame, self.box
            )

    def _search_view(self) -> View:
        return search_view(self.settings.model, self.box)

    def _search(self, crop: Array) -> tuple[Array, Array]:
        return self._run("tracker.locate", np.stack(self.memory.select(), axis=1), crop)

    def _remember(self, frame: Array, response: Array) -> None:
        inference = self.settings.inference
        if inference.memory_frames == 1:
            return
        if self._new_gate:
            self.accepted = self._gate(self._cues(frame, response), response)
        accepted = self.accepted is not False
        if accepted or inference.prev_frame != "accepted":
            scored_well = self._windowed_score > GOOD_SCORE
            self.memory.add(self._entry(frame), accepted, inference.prev_frame != "score" or scored_well)

    def _cues(self, frame: Array, response: Array) -> Array:
        place = self.box / np.tile(frame.shape[1::-1], 2)
        return np.array([*place, response.max(), *self._appearance.cues(frame, self.box)], dtype=np.float32)

    def _entry(self, frame: Array) -> Array:
        return self._encode(frame, memory_view(self.settings.model, self.box))


def create(settings: Settings, run: Run) -> Tracker:
    return FQTrack(settings, run, (lambda: LearnedGate(run)) if settings.gated else None)
