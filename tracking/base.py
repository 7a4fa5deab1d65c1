"""What every tracker does on a frame, in NumPy: check the input, search, choose the box."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tracking import boxes
from tracking.boxes import Array
from tracking.config import TrackerConfig
from tracking.crops import View, mean_colour
from tracking.errors import UserError

Run = Callable[..., Any]
"""`run("network.method", *arrays)` gives an array or a tuple of them. All have a batch axis."""


class Estimate(NamedTuple):
    box: tuple[float, float, float, float]
    """0-based x, y, w, h, in the frame's pixels."""
    score: float
    """Confidence, from 0 to 1."""
    lost: bool


class Tracker(ABC):
    """Follows one target: `init` with its box, then `update` with each later frame."""

    accepted: bool | None = None
    """Whether a quality gate let the last frame into the memory; None without one."""

    def __init__(self, settings: TrackerConfig, run: Run) -> None:
        self.settings = settings
        self.lost_below = settings.inference.lost_below
        """The score under which `update` says lost. It changes no box. An export calibrates it."""
        self._run = run
        hann = np.hanning(settings.model.cells)
        self._hann = np.outer(hann, hann).ravel()
        self._started = False

    def init(self, frame: Array, box: ArrayLike) -> Estimate:
        """Starts afresh on the target at `box` (x, y, w, h) of an RGB frame."""
        self._started = False
        _check_frame(frame)
        self.box = np.array(box, dtype=float)
        if self.box.shape != (4,) or not boxes.is_valid(self.box):
            raise UserError(f"A box is x, y, w, h with w and h above 0, not {self.box.tolist()}.")
        if not boxes.overlaps_image(self.box, frame):
            raise UserError(
                f"The box {self.box.tolist()} lies outside the {frame.shape[1]}x{frame.shape[0]} frame. "
                "Give x, y, w, h in the frame's pixels."
            )
        self._min_size = np.minimum(self.box[2:], boxes.MIN_SIDE)
        self._fill = mean_colour(frame)
        self._start(frame)
        self._started = True
        return Estimate(tuple(self.box.tolist()), 1.0, False)

    def update(self, frame: Array) -> Estimate:
        """Finds the target in the next RGB frame."""
        if not self._started:
            raise UserError("Call init(frame, box) before update(frame).")
        _check_frame(frame)
        view = self._search_view()
        response, candidates = self._search(view.cut(frame, self._fill)[None])
        box, score = self._choose(response.ravel(), candidates.reshape(-1, 4), view.to_crop(self.box))
        # The best cell of an empty map is noise, and following it would walk the box away.
        stays = score < self.settings.inference.lost_below
        self.box = boxes.clamp(self.box if stays else view.to_image(box), frame, self._min_size)
        self._remember(frame, response[0])
        return Estimate(tuple(self.box.tolist()), score, score < self.lost_below)

    def _choose(self, response: Array, candidates: Array, previous: Array) -> tuple[Array, float]:
        inference = self.settings.inference
        sizes, size = candidates[:, 2:], previous[2:]
        growth = boxes.padded_extent(sizes) / boxes.padded_extent(size)
        reshape = (sizes[:, 0] / sizes[:, 1]) / (size[0] / size[1])
        change = np.maximum(growth, 1 / growth) * np.maximum(reshape, 1 / reshape)
        trust = np.exp(-inference.penalty_k * (change - 1)) * response
        windowed = (1 - inference.window) * trust + inference.window * self._hann
        best = np.argmax(windowed)
        self._windowed_score = float(windowed[best])
        rate = 1 if inference.size_rate is None else inference.size_rate * trust[best]
        size = size + rate * (sizes[best] - size)
        return boxes.around(boxes.centre(candidates[best]), size), float(response[best])

    def _encode(self, frame: Array, view: View) -> Array:
        """The network's tokens for the target at `self.box`, to search with later."""
        box = view.to_crop(self.box).astype(np.float32)
        return self._run("tracker.encode", view.cut(frame, self._fill)[None], box[None])

    @abstractmethod
    def _start(self, frame: Array) -> None:
        """Learns the target at `self.box`, and forgets any earlier one."""

    @abstractmethod
    def _search_view(self) -> View:
        """Where to look, around `self.box`."""

    @abstractmethod
    def _search(self, crop: Array) -> tuple[Array, Array]:
        """Each cell's response, and its box in the crop's pixels."""

    def _remember(self, frame: Array, response: Array) -> None:  # noqa: B027
        """Learns from a tracked frame, if the tracker has a memory."""


def _check_frame(frame: Array) -> None:
    if not isinstance(frame, np.ndarray):
        raise UserError(f"A frame is a NumPy array, not {type(frame).__name__}.")
    if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3 or not frame.size:
        raise UserError(f"A frame is height x width x 3 RGB in uint8, not {frame.shape} in {frame.dtype}.")
