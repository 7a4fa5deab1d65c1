"""Following targets through footage, into a CSV file and a video."""

import copy
import csv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import numpy as np

from tracking import runtimes
from tracking.base import Estimate
from tracking.boxes import Array
from tracking.errors import UserError
from tracking.files import replacing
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
    start: int = 0,
    runtime: str | None = None,
) -> tuple[int, int]:
    """The boxes are on frame `start`. Returns the counts of frames and of lost boxes.

    The files appear only if all goes well.
    """
    lost = 0
    with ExitStack() as stack, ThreadPoolExecutor(1) as reader:
        enter = stack.enter_context
        opening = reader.submit(lambda: enter(footage.open(start)))  # It starts as the networks load.
        loaded, stream = runtimes.load(bundle, runtime=runtime), opening.result()
        if start >= stream.length:
            raise UserError(f"There is no frame {start}. Start on one from 0 to {stream.length - 1}.")
        trackers = [copy.copy(loaded) for _ in boxes]  # They share the networks.
        rows = csv.writer(enter(enter(replacing(table)).open("w", newline="")), lineterminator="\n")
        append = enter(video.write(enter(replacing(overlay)), stream.fps, "superfast")) if overlay else None
        rows.writerow(COLUMNS)
        for index, frame in enumerate(_one_ahead(stream.frames, reader), start):
            if index > start:
                estimates = [tracker.update(frame) for tracker in trackers]
            else:
                estimates = [tracker.init(frame, box) for tracker, box in zip(trackers, boxes, strict=True)]
            for target, (box, score, is_lost) in enumerate(estimates):
                rows.writerow([index, target, *(round(v, 2) for v in box), round(score, 4), int(is_lost)])
                lost += is_lost
            if append:
                append(_drawn(frame, index, estimates))
            advance(index + 1 - start, stream.length - start)
    return stream.length - start, lost


def _one_ahead(frames: Iterator[Array], reader: ThreadPoolExecutor) -> Iterator[Array]:
    """Each frame is read while the one before it is tracked."""
    coming = reader.submit(next, frames, None)
    while (frame := coming.result()) is not None:
        coming = reader.submit(next, frames, None)
        yield frame


def _drawn(frame: Array, index: int, estimates: list[Estimate]) -> Array:
    frame = frame.copy()
    for (box, _, lost), colour in zip(estimates, cycle(_COLOURS)):
        draw.box(frame, np.array(box), _LOST_COLOUR if lost else colour)
    scores = ("lost" if estimate.lost else f"{estimate.score:.2f}" for estimate in estimates)
    draw.caption(frame, f"frame {index}  " + "  ".join(scores))
    return frame
