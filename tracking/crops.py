"""The one way from an image to a network's input, in training and in tracking."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from tracking import boxes
from tracking.boxes import Array

Colour = tuple[float, ...]


def mean_colour(image: Array) -> Colour:
    step = max(1, min(image.shape[:2]) // 64)
    return tuple(round(value) for value in cv2.mean(image[::step, ::step])[:3])


@dataclass(frozen=True)
class View:
    """A square crop of `size` pixels: the image's point p lands on `linear @ p + offset`."""

    linear: Array
    offset: Array
    size: int

    @classmethod
    def at(cls, point: Array, linear: Array, size: int) -> Self:
        """The view that has `point` in its middle."""
        return cls(linear, size / 2 - linear @ point, size)

    @classmethod
    def square(cls, box: Array, side: float, size: int) -> Self:
        """`side` image pixels around the centre of a box."""
        return cls.at(boxes.centre(box), np.eye(2) * size / side, size)

    def to_crop(self, box: Array) -> Array:
        """Where a box lands. Under rotation, the bounds of its inscribed ellipse."""
        size = np.linalg.norm(self.linear * box[2:], axis=1)
        return boxes.around(self.linear @ boxes.centre(box) + self.offset, size)

    def to_image(self, box: Array) -> Array:
        inverse = np.linalg.inv(self.linear)
        return View(inverse, -inverse @ self.offset, self.size).to_crop(box)

    def cut(self, image: Array, fill: Colour) -> Array:
        """Warps the image, with `fill` outside it."""
        step = int(1 / np.linalg.norm(self.linear, axis=0).max())
        if step >= 2:
            # Bilinear sampling would skip pixels, and the aliasing would differ from a stored window's.
            inverse = np.linalg.inv(self.linear)
            middle = inverse @ (self.size / 2 - self.offset)
            region = pixel_region(boxes.around(middle, np.abs(inverse).sum(axis=1) * (self.size + 2)), image)
            if (region[2:] >= step).all():
                small = shrink(image, region, region[2:] // step)
                return self.through(region, small)._warp(small, fill)
        return self._warp(image, fill)

    def through(self, region: Array, pixels: Array) -> "View":
        """This view, for `pixels` that show `region` of the image at any resolution."""
        step = region[2:] / pixels.shape[1::-1]
        return View(self.linear * step, self.linear @ region[:2] + self.offset, self.size)

    def _warp(self, image: Array, fill: Colour) -> Array:
        # OpenCV puts pixel centres on whole numbers, and we put them on halves.
        matrix = np.column_stack([self.linear, self.offset + self.linear.sum(axis=1) / 2 - 0.5])
        return cv2.warpAffine(image, matrix, (self.size, self.size), borderValue=fill)


def pixel_region(box: Array, image: Array) -> Array:
    """The whole pixels of the image that a box touches, as an integer box."""
    limit = image.shape[1::-1]
    near = np.clip(np.floor(box[:2]), 0, limit)
    far = np.clip(np.ceil(box[:2] + box[2:]), 0, limit)
    return np.concatenate([near, far - near]).astype(int)


def shrink(image: Array, region: Array, size: Array) -> Array:
    x, y, w, h = region
    return cv2.resize(image[y : y + h, x : x + w], (int(size[0]), int(size[1])), interpolation=cv2.INTER_AREA)
