"""Changes of geometry and colour."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from tracking.boxes import Array
from tracking.config import Sampling
from tracking.crops import View


@dataclass(frozen=True)
class Look:
    """How a target has changed since another frame."""

    deformation: Array
    saturation: float
    blur: Array | None
    levels: Array
    channels: Array | None

    def deform(self, view: View) -> View:
        return _about_middle(view, self.deformation)

    def recolour(self, crop: Array) -> Array:
        if self.saturation != 1:
            grey = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            crop = cv2.addWeighted(crop, self.saturation, grey, 1 - self.saturation, 0)
        if self.blur is not None:
            crop = cv2.GaussianBlur(crop, (0, 0), sigmaX=self.blur[0], sigmaY=self.blur[1])
        crop = cv2.LUT(crop, self.levels)
        return crop if self.channels is None else cv2.transform(crop, self.channels)


@dataclass(frozen=True)
class Augmenter:
    """The changes to one sample. Its crops share a reflection, an order of channels, and being grey."""

    settings: Sampling
    rng: np.random.Generator
    reflection: Array
    channels: Array | None
    grey: bool

    @classmethod
    def draw(cls, settings: Sampling, rng: np.random.Generator) -> Self:
        reflection = np.diag([rng.choice([-1.0, 1.0]), 1])
        return cls(
            settings,
            rng,
            reflection[::-1] if rng.random() < settings.transposed else reflection,
            rng.permutation(np.eye(3)) if rng.random() < settings.shuffled_colours else None,
            grey=rng.random() < settings.grey,
        )

    def reflect(self, view: View) -> View:
        return _about_middle(view, self.reflection)

    def displace(self, view: View) -> View:
        """Zooms and shifts, so that the target's place and size have to be found."""
        view = _about_middle(view, np.eye(2) * self.settings.scale ** self.rng.uniform(-1, 1))
        shift = self.settings.shift * view.size * self.rng.uniform(-1, 1, 2)
        return View(view.linear, view.offset + shift, view.size)

    def look(self) -> Look:
        """A new one at each call."""
        settings, rng = self.settings, self.rng
        stretch = settings.stretch ** rng.uniform(-1, 1)
        turn = np.radians(settings.rotation) * rng.uniform(-1, 1) * (rng.random() < settings.rotated)
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        brightness, contrast = 1 + settings.colour * rng.uniform(-1, 1, 2)
        return Look(
            deformation=rotation @ np.diag([stretch, 1 / stretch]),
            saturation=0 if self.grey else 1 + settings.saturation * rng.uniform(-1, 1),
            blur=rng.uniform(0.3, 1.8, 2) if rng.random() < settings.blur else None,
            levels=(brightness * (128 + contrast * (np.arange(256) - 128))).clip(0, 255).astype(np.uint8),
            channels=self.channels,
        )


def _about_middle(view: View, change: Array) -> View:
    middle = view.size / 2
    return View(change @ view.linear, change @ (view.offset - middle) + middle, view.size)
