"""Boxes are 0-based `x, y, w, h` floats, in the last axis. Pixel k covers [k, k + 1)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MIN_SIDE = 10.0


def centre(box: Array) -> Array:
    return box[..., :2] + box[..., 2:] / 2


def around(point: Array, size: Array) -> Array:
    return np.concatenate([point - size / 2, size], axis=-1)


def extent(box: Array) -> Array:
    """The side of a square of the same area."""
    return np.sqrt(box[..., 2] * box[..., 3])


def padded_extent(size: Array) -> Array:
    """The extent of `w, h` once both have grown by their mean."""
    w, h = size[..., 0], size[..., 1]
    return np.sqrt((w + (mean := (w + h) / 2)) * (h + mean))


def is_valid(box: Array) -> Array:
    return np.asarray(np.isfinite(box).all(axis=-1) & (box[..., 2:] > 0).all(axis=-1))


def first_visible(track: Array) -> int:
    return int(np.argmax(is_valid(track)))


def overlaps_image(box: Array, image: Array) -> bool:
    return bool((box[:2] < image.shape[1::-1]).all() and (box[:2] + box[2:] > 0).all())


def iou(a: Array, b: Array) -> Array:
    """Intersection over union; NaN where either box holds one, or both are empty."""
    near = np.maximum(a[..., :2], b[..., :2])
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(far - near, 0).prod(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return shared / (a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared)


def clamp(box: Array, image: Array, min_size: Array) -> Array:
    """Keeps the centre inside the image, and each side between `min_size` and the image's."""
    limit = image.shape[1::-1]
    return around(np.clip(centre(box), 0, limit), np.clip(box[2:], min_size, limit))


def jitter(box: Array, rng: np.random.Generator, shift: float, scale: float) -> Array:
    """Moves a box by N(0, `shift`²) of its size, and multiplies each side by exp N(0, `scale`²)."""
    moves, grows = np.clip(rng.normal(size=(2, 2)), -2, 2)
    return around(centre(box) + shift * moves * box[2:], box[2:] * np.exp(scale * grows))
