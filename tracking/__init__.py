"""Single-object tracking: datasets, stores, models, training and scoring.

tracker = tracking.load("bundles/fqtrack")
tracker.init(first_frame, (x, y, w, h))
box, score, lost = tracker.update(next_frame)
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from tracking.base import Tracker


def load(
    folder: str | PathLike[str],
    device: str | None = None,
    *,
    runtime: str | None = None,
    threads: int | None = None,
) -> Tracker:
    """Opens a bundle, by default on the fastest path that it has on this machine.

    `device` is a PyTorch device name, and `runtime` is openvino, onnxruntime or torch. `threads` limits the
    CPU's threads, for PyTorch in the whole process.
    """
    from tracking import runtimes

    return runtimes.load(Path(folder), device, runtime, threads)
