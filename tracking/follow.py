"""Following targets through footage, into a CSV file and a video."""

import copy
import csv
from collections.abc import Callable
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import numpy as np

from tracking.base import Estimate
from tracking.boxes import Array
from tracking.files import replacing
from tracking.loading import load_tracker
from tracking.media import draw, video
from tracking.media.footage import Footage

COLUMNS = ("frame", "target", "x", "y", "w", "h", "score", "lost")

_COLOURS = ((46, 230, 107), (30, 143, 255), (255, 214, 10), (214, 51, 198))
_LOST_COLOUR = (235, 50, 50)


def write_tracks(
    bundle: Path,
    footage: Footage,
    boxes: list[list[float]],
    table: Path,
    overlay: Path | None,
    advance: Callable[[int, int], None],
) -> tuple[int, int]:
    """The files appear only if all goes well. Returns the counts of frames and of lost boxes."""
    loaded, lost = load_tracker(bundle), 0
    trackers = [copy.copy(loaded) for _ in boxes]  # They share the networks.
    with ExitStack() as stack:
        enter = stack.enter_context
        stream = enter(footage.open())
        rows = csv.writer(enter(enter(replacing(table)).open("w", newline="")), lineterminator="\n")
        append = enter(video.write(enter(replacing(overlay)), stream.fps)) if overlay else None
        rows.writerow(COLUMNS)
        for index, frame in enumerate(stream.frames):
            if index:
                estimates = [tracker.update(frame) for tracker in trackers]
            else:
                estimates = [tracker.init(frame, box) for tracker, box in zip(trackers, boxes, strict=True)]
            for target, (box, score, is_lost) in enumerate(estimates):
                rows.writerow([index, target, *(round(v, 2) for v in box), round(score, 4), int(is_lost)])
                lost += is_lost
            if append:
                append(_drawn(frame, index, estimates))
            advance(index + 1, stream.length)
    return stream.length, lost


def _drawn(frame: Array, index: int, estimates: list[Estimate]) -> Array:
    frame = frame.copy()
    for (box, _, lost), colour in zip(estimates, cycle(_COLOURS)):
        draw.box(frame, np.array(box), _LOST_COLOUR if lost else colour)
    scores = ("lost" if estimate.lost else f"{estimate.score:.2f}" for estimate in estimates)
    draw.caption(frame, f"frame {index}  " + "  ".join(scores))
    return frame
