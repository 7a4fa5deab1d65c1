"""Targets and distractors that the labels don't have. A few dozen videos teach too few of either."""

from dataclasses import replace

import cv2
import numpy as np

from tracking import boxes
from tracking.boxes import Array
from tracking.crops import View
from tracking.store.shard import Window

_OVAL = (6 * (1.05 - np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]))).clip(0, 1).astype(np.float32)


def part_of(windows: list[Window], rng: np.random.Generator) -> list[Window]:
    """Makes the same part of each box the target, so that a tracker follows its box and not a whole object.

    Nothing moves in a still image, so there any region near the box will do too.
    """
    if all(window is windows[0] for window in windows) and rng.random() < 0.5:
        scale = np.exp(rng.uniform(-0.5, 0.2) + rng.uniform(-0.4, 0.4) * np.array([1, -1]))
        shift = rng.uniform(-1, 1, 2)
    else:
        scale = rng.uniform(0.45, 1.15, 2)
        shift = rng.uniform(-0.5, 0.5, 2) * np.abs(1 - scale)
    parts = [
        replace(w, box=boxes.around(boxes.centre(w.box) + shift * w.box[2:], scale * w.box[2:]))
        for w in windows
    ]
    return parts if all(map(_is_in_view, parts)) else windows


def pasted(crop: Array, box: Array, other: Window, rng: np.random.Generator) -> Array:
    """Lays an oval of another target beside the box, or over one side of it."""
    size = other.box[2:] * rng.uniform(0.6, 1.2) * boxes.extent(box) / boxes.extent(other.box)
    angle, distance = rng.uniform(0, 2 * np.pi), rng.uniform(0.45, 1.45) * (box[2:] + size) / 2
    corner = boxes.centre(box) + distance * np.array([np.cos(angle), np.sin(angle)]) - size / 2
    zoom = np.diag(size / other.box[2:])
    cover = View(np.diag(size / len(_OVAL)), corner, len(crop)).cut(_OVAL, (0,))
    return cv2.blendLinear(
        other.cut(View(zoom, corner - zoom @ other.box[:2], len(crop))), crop, cover, 1 - cover
    )


def _is_in_view(window: Window) -> bool:
    margins = window.box[:2] - window.region[:2]
    return bool(min(*margins, *(window.region[2:] - window.box[2:] - margins)) >= -2)
