"""Single-object tracking: datasets, stores, models, training and scoring.

tracker = tracking.load("bundles/fqtrack")
tracker.init(first_frame, (x, y, w, h))
box, score, lost = tracker.update(next_frame)
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from tracking.base import Tracker


def load(folder: str | PathLike[str], device: str | None = None) -> Tracker:
    """Opens a bundle. `device` is a PyTorch device name; by default a GPU if there is one."""
    from tracking.loading import load_tracker  # PyTorch takes seconds to import.

    return load_tracker(folder, device)
