"""GFETrack on a video: the first frame's template is matched in every later frame."""

from tracking import boxes
from tracking.base import Run, Tracker
from tracking.boxes import Array
from tracking.crops import View
from tracking.gfetrack.config import GFEModel, Settings


def template_view(model: GFEModel, box: Array) -> View:
    return View.square(box, float(boxes.padded_extent(box[2:], model.template_context)), model.template_size)


def search_view(model: GFEModel, box: Array) -> View:
    return View.square(box, float(boxes.padded_extent(box[2:], model.search_context)), model.search_size)


class GFETrack(Tracker):
    settings: Settings

    def _start(self, frame: Array) -> None:
        self._template = self._encode(frame, template_view(self.settings.model, self.box))

    def _search_view(self) -> View:
        return search_view(self.settings.model, self.box)

    def _search(self, crop: Array) -> tuple[Array, Array]:
        return self._run("tracker.locate", self._template, crop)


def create(settings: Settings, run: Run) -> Tracker:
    return GFETrack(settings, run)
