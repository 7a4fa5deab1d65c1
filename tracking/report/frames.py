"""A few frames of a sequence, with boxes drawn."""

import cv2
import numpy as np

from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.media import draw, images

COUNT = 5
LONG_SIDE = 320


def strip(sequence: Sequence, tracks: dict[str, Array]) -> dict[int, bytes]:
    """JPEGs by frame number, evenly spread. `tracks` has the boxes to draw in each `#rrggbb` colour."""
    chosen = np.linspace(sequence.start, len(sequence.boxes) - 1, COUNT).round().tolist()
    pictures = {}
    for index, frame in enumerate(sequence.frames()):
        if index in chosen:
            scale = LONG_SIDE / max(frame.shape[:2])
            small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for colour, boxes in tracks.items():
                draw.box(small, boxes[index] * scale, tuple(bytes.fromhex(colour[1:])))
            pictures[index] = images.encode_jpeg(small, quality=85)
    return pictures
