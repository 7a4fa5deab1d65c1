"""Its work on each frame, in NumPy."""

from tracking import boxes
from tracking.base import Run, Tracker
from tracking.boxes import Array
from tracking.crops import View

from .config import Settings, SiameseModel


def template_view(model: SiameseModel, box: Array) -> View:
    return View.square(box, model.template_context * float(boxes.extent(box)), model.template_size)


def search_view(model: SiameseModel, box: Array) -> View:
    return View.square(box, model.search_context * float(boxes.extent(box)), model.search_size)


class SiameseTracker(Tracker):
    settings: Settings

    def _start(self, frame: Array) -> None:
        crop = template_view(self.settings.model, self.box).cut(frame, self._fill)
        self._template = self._run("tracker.encode", crop[None])

    def _search_view(self) -> View:
        return search_view(self.settings.model, self.box)

    def _search(self, crop: Array) -> tuple[Array, Array]:
        return self._run("tracker.locate", self._template, crop)


def create(settings: Settings, run: Run) -> Tracker:
    return SiameseTracker(settings, run)
