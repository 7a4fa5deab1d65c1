"""Boxes and captions on frames."""

import cv2

from tracking import boxes
from tracking.boxes import Array
from tracking.crops import Colour


def box(image: Array, box: Array, colour: Colour) -> None:
    """Draws in place. An invalid box draws nothing."""
    if boxes.is_valid(box):
        x, y, w, h = (round(value) for value in box.clip(-1e6, 1e6).tolist())
        cv2.rectangle(image, (x, y), (x + w - 1, y + h - 1), colour, max(2, min(image.shape[:2]) // 240))


def caption(image: Array, text: str) -> None:
    """Writes in the top left corner, in place."""
    scale = max(0.45, min(image.shape[:2]) / 720)
    (width, height), margin = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    image[: height + 2 * margin, : width + 2 * margin] //= 3
    origin = (margin, height + margin)
    cv2.putText(image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), 1, cv2.LINE_AA)
