"""Still images."""

import re
from pathlib import Path

import cv2
import numpy as np

from tracking.boxes import Array
from tracking.errors import UserError

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}


def decode(data: bytes, name: str) -> Array:
    """8-bit RGB whatever the file holds, with its EXIF rotation applied."""
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB) if data else None
    if image is None:
        raise UserError(f"{name} is empty, cut off or not an image. Replace it.")
    return image


def encode_jpeg(image: Array, quality: int) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def in_folder(folder: Path) -> list[Path]:
    """A folder's images, with numbers in numeric order: 9.jpg comes before 10.jpg."""
    found = [f for f in folder.iterdir() if f.suffix.lower() in SUFFIXES and not f.name.startswith(".")]
    return sorted(found, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(24), file.name.lower()), file))
