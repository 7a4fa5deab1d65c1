"""Changes of geometry and colour."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from tracking.boxes import Array
from tracking.config import Sampling
from tracking.crops import View


@dataclass(frozen=True)
class Augmenter:
    """The changes to one sample. Its crops are all mirrored or not, and all grey or not."""

    settings: Sampling
    rng: np.random.Generator
    mirrored: bool
    grey: bool

    @classmethod
    def draw(cls, settings: Sampling, rng: np.random.Generator) -> Self:
        return cls(settings, rng, mirrored=rng.random() < 0.5, grey=rng.random() < settings.grey)

    def mirror(self, view: View) -> View:
        return _about_middle(view, np.diag([-1.0, 1.0])) if self.mirrored else view

    def deform(self, view: View) -> View:
        """Stretches and, now and then, turns the target, as if it had moved since the first frame."""
        stretch = self.settings.stretch ** self.rng.uniform(-1, 1)
        turn = (
            np.radians(self.settings.rotation)
            * self.rng.uniform(-1, 1)
            * (self.rng.random() < self.settings.rotated)
        )
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        return _about_middle(view, rotation @ np.diag([stretch, 1 / stretch]))

    def displace(self, view: View) -> View:
        """Zooms and shifts, so that the target's place and size have to be found."""
        view = _about_middle(view, np.eye(2) * self.settings.scale ** self.rng.uniform(-1, 1))
        shift = self.settings.shift * view.size * self.rng.uniform(-1, 1, 2)
        return View(view.linear, view.offset + shift, view.size)

    def recolour(self, crop: Array) -> Array:
        if self.grey or self.settings.saturation:
            grey = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            saturation = 0 if self.grey else 1 + self.settings.saturation * self.rng.uniform(-1, 1)
            crop = cv2.addWeighted(crop, saturation, grey, 1 - saturation, 0)
        if self.rng.random() < self.settings.blur:
            across, down = self.rng.uniform(0.3, 1.8, 2)
            crop = cv2.GaussianBlur(crop, (0, 0), sigmaX=across, sigmaY=down)
        brightness, contrast = 1 + self.settings.colour * self.rng.uniform(-1, 1, 2)
        levels = brightness * (128 + contrast * (np.arange(256) - 128))
        return cv2.LUT(crop, levels.clip(0, 255).astype(np.uint8))


def _about_middle(view: View, change: Array) -> View:
    middle = view.size / 2
    return View(change @ view.linear, change @ (view.offset - middle) + middle, view.size)
