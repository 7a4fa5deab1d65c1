"""Generated clips for the demo and the tests: a patterned shape drifts among others as the camera pans."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from tracking import boxes
from tracking.boxes import Array
from tracking.datasets import boxfile
from tracking.datasets.sequence import Sequence
from tracking.media import images, video
from tracking.media.footage import Footage

_SIZE = np.array([320, 240])
_MARGIN = 40
_SPRITE = 96
_DISTRACTORS = 3


def write_clips(folder: Path, count: int, frames: int, seed: int) -> None:
    """Writes videos and their box files, in the `clips` layout."""
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        pictures, truth = _scene(np.random.default_rng([seed, index]), frames)
        stem = folder / f"generated-{seed}-{index:02}"
        with video.write(stem.with_suffix(".mp4"), fps=25) as append:
            for picture in pictures:
                append(picture)
        boxfile.write(stem.with_suffix(".txt"), truth)


def write_frames(folder: Path, frames: int, seed: int) -> Sequence:
    """Writes one clip as JPEG files, which need no video codec."""
    folder.mkdir(parents=True)
    pictures, truth = _scene(np.random.default_rng(seed), frames)
    for index, picture in enumerate(pictures):
        (folder / f"{index:06}.jpg").write_bytes(images.encode_jpeg(picture, quality=90))
    return Sequence(folder.name, folder.name, Footage.at(folder), truth)


def _scene(rng: np.random.Generator, frames: int) -> tuple[Iterator[Array], Array]:
    """The frames, and the target's boxes."""
    ground = _texture(rng, _SIZE + 2 * _MARGIN) // 2 + 48
    pan = (_MARGIN * (1 + _wander(rng, frames, 2))).astype(int)
    actors = [(_sprite(rng), _path(rng, frames)) for _ in range(_DISTRACTORS + 1)]

    def picture(t: int) -> Array:
        x, y = pan[t]
        frame = ground[y : y + _SIZE[1], x : x + _SIZE[0]].copy()
        for sprite, path in actors:
            _paste(frame, sprite, path[t])
        return frame

    # The target is drawn last but one, so that something passes in front of it now and then.
    return map(picture, range(frames)), actors[-2][1]


def _wander(rng: np.random.Generator, frames: int, axes: int) -> Array:
    """Smooth curves within ±1."""
    speed, phase = rng.uniform(0.02, 0.08, (2, 1, axes)), rng.uniform(0, 2 * np.pi, (2, 1, axes))
    return np.sin(speed * np.arange(frames)[:, None] + phase).mean(axis=0)


def _path(rng: np.random.Generator, frames: int) -> Array:
    size = rng.uniform(28, 54, 2) * np.exp(0.3 * _wander(rng, frames, 1))
    return boxes.around(_SIZE / 2 + (_SIZE / 2 - _MARGIN) * _wander(rng, frames, 2), size).round()


def _texture(rng: np.random.Generator, size: Array) -> Array:
    layers = [
        weight
        * cv2.resize(rng.uniform(0, 255, (cells, cells, 3)), size.tolist(), interpolation=cv2.INTER_CUBIC)
        for cells, weight in ((3, 0.6), (9, 0.3), (40, 0.1))
    ]
    return np.sum(layers, axis=0).clip(0, 255).astype(np.uint8)


def _sprite(rng: np.random.Generator) -> Array:
    """RGBA, with the shape touching all four sides."""
    y, x = np.mgrid[-1 : 1 : _SPRITE * 1j, -1 : 1 : _SPRITE * 1j]
    waves = np.sin(rng.uniform(-9, 9) * x + rng.uniform(-9, 9) * y + rng.uniform(0, 9) * np.hypot(x, y))
    colours = rng.integers(0, 256, (2, 3))[(waves > 0).astype(int)]
    roundness = rng.choice([1.2, 2, 4, 12])
    return np.dstack([colours, 255 * (np.abs(x) ** roundness + np.abs(y) ** roundness <= 1)]).astype(np.uint8)


def _paste(frame: Array, sprite: Array, box: Array) -> None:
    x, y, w, h = box.astype(int).tolist()
    scaled = cv2.resize(sprite, (w, h), interpolation=cv2.INTER_AREA)
    alpha = scaled[..., 3:] / 255
    frame[y : y + h, x : x + w] = alpha * scaled[..., :3] + (1 - alpha) * frame[y : y + h, x : x + w]
