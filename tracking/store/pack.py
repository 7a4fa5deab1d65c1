"""Writing shards."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tracking import boxes, crops
from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media import images
from tracking.media.footage import Footage
from tracking.store.config import Windows
from tracking.store.schema import SCHEMA

STILLS_PER_SHARD = 256
MAX_ASPECT = 10
MIN_STILL_PIXELS = 16


def _by_footage(sequences: Iterable[Sequence]) -> list[list[Sequence]]:
    sharing: dict[Footage, list[Sequence]] = defaultdict(list)
    for sequence in sequences:
        sharing[sequence.footage].append(sequence)
    return list(sharing.values())


def plan_shards(sequences: list[Sequence]) -> list[list[Sequence]]:
    """A shard for each video, and stills in buckets by hash, so that new footage changes few shards."""
    stills = [sequence for sequence in sequences if len(sequence.boxes) == 1]
    count = 1 << (len({still.group for still in stills}) // STILLS_PER_SHARD).bit_length()
    buckets = defaultdict(list)
    for still in stills:
        buckets[zlib.crc32(still.group.encode()) % count].append(still)
    return _by_footage(s for s in sequences if len(s.boxes) != 1) + [buckets[key] for key in sorted(buckets)]


def pack(sequences: list[Sequence], windows: Windows | None, path: Path) -> list[dict[str, Any]]:
    """Decodes every frame, so that a bad one is found now, and writes a shard. Describes each row."""
    rows: list[dict[str, Any]] = []
    described, problems = [], []
    for targets in _by_footage(sequences):
        footage = targets[0].footage
        try:
            cut, frame = _cut_windows(targets, windows)
        except (UserError, OSError) as error:
            problems += _bad_images(footage) or [str(error)]
            continue
        files = [file.read_bytes() for file in footage.files]
        digest = hashlib.md5(b"".join(hashlib.md5(data).digest() for data in files)).hexdigest()
        footage_row = len(rows)
        for target, its_windows in zip(targets, cut, strict=True):
            names = {"name": target.name, "group": target.group}
            counts = {
                "frames": len(target.boxes),
                "scorable": target.is_scorable and boxes.overlaps_image(target.boxes[target.start], frame),
            }
            described.append(names | counts | {"windows": len(its_windows), "footage": digest})
            rows.append(
                {
                    **names,
                    "boxes": target.boxes.ravel(),
                    "footage_row": footage_row,
                    "is_video": footage.is_video,
                    "files": files if len(rows) == footage_row else [],
                    "windows": its_windows,
                }
            )
    if problems:
        raise UserError("\n".join(problems))
    with pa.ipc.new_file(str(path), SCHEMA) as writer:
        writer.write_batch(pa.RecordBatch.from_pylist(rows, SCHEMA))
    return described


def _bad_images(footage: Footage) -> list[str]:
    problems = []
    for file in () if footage.is_video else footage.files:
        try:
            images.decode(file.read_bytes(), str(file))
        except (UserError, OSError) as error:
            problems.append(str(error))
    return problems


def _cut_windows(
    targets: list[Sequence], windows: Windows | None
) -> tuple[list[list[dict[str, Any]]], Array]:
    """Each target's windows, and a frame to tell the footage's size by."""
    cut: list[list[dict[str, Any]]] = [[] for _ in targets]
    for index, frame in enumerate(targets[0].frames()):
        for target, its_windows in zip(targets, cut, strict=True):
            box = target.boxes[index]
            if windows and _is_trainable(box, frame, is_still=len(target.boxes) == 1):
                its_windows.append({"frame": index, **_window(frame, box, windows)})
    return cut, frame


def _is_trainable(box: Array, frame: Array, is_still: bool) -> bool:
    return bool(
        boxes.is_valid(box)
        and boxes.overlaps_image(box, frame)
        and box[2:].max() < MAX_ASPECT * box[2:].min()
        and (not is_still or boxes.extent(box) >= MIN_STILL_PIXELS)
    )


def _window(frame: Array, box: Array, windows: Windows) -> dict[str, Any]:
    side = windows.context * box[2:].mean()
    region = crops.pixel_region(boxes.around(boxes.centre(box), np.array([side, side])), frame)
    scale = min(1.0, windows.target_pixels / float(boxes.extent(box)))
    pixels = crops.shrink(frame, region, np.ceil(region[2:] * scale))
    image = images.encode_jpeg(pixels, windows.quality)
    return {"region": region.tolist(), "fill": crops.mean_colour(frame), "image": image}
