"""Whole frames through `tracker.update` at the papers' sizes: exported, against eager PyTorch in float32."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tracking
from benchmarks.exported import write_exported
from benchmarks.timing import Row
from benchmarks.untrained import write_accepting, write_baseline
from tracking import trackers
from tracking.base import Tracker
from tracking.datasets import generated
from tracking.datasets.sequence import Sequence
from tracking.fqtrack.gate import HISTORY

TIMED_FRAMES = 12


def frame_milliseconds(rivals: list[Tracker], clip: Sequence) -> list[float]:
    """The median of the processor time. They take turns on each frame, so that a busy machine slows all."""
    first, *frames = clip.frames()
    for tracker in rivals:
        tracker.init(first, clip.boxes[0])
        for frame in frames[: HISTORY if tracker.settings.gated else 2]:  # Fills the memory and the history.
            tracker.update(frame)
    times = np.zeros((TIMED_FRAMES, len(rivals)))
    for turn, side in np.ndindex(times.shape):
        began = time.process_time()
        rivals[side].update(frames[HISTORY + turn])
        times[turn, side] = time.process_time() - began
    return (1000 * np.median(times, axis=0)).tolist()


def rows(folder: Path) -> Iterator[Row]:
    clip = generated.write_frames(folder / "clip", 1 + HISTORY + TIMED_FRAMES, seed=1)
    for name in trackers.TRACKERS:
        source = write_accepting(folder / name, name, "paper")
        plain = write_baseline(folder / f"{name}-plain", name, "paper")
        exports = {
            "float32": write_exported(source, folder / f"{name}-float32"),
            "int8": write_exported(source, folder / f"{name}-int8", clip),
        }
        rivals = [tracking.load(bundle, "cpu", threads=1) for bundle in (plain, *exports.values())]
        baseline, *costs = frame_milliseconds(rivals, clip)
        for precision, cost in zip(exports, costs, strict=True):
            yield f"{name} (paper) in {precision}, ms a frame", cost, "eager PyTorch", baseline
