"""COCO 2017 (Lin et al.): `<split>2017/` and `annotations/instances_<split>2017.json`.

Each object is a sequence of one frame.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tracking import boxes
from tracking.boxes import Array
from tracking.datasets.layout import Entry, Layout
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.files import read_json
from tracking.media.footage import Footage


def _read(image: Path, objects: dict[int, Array]) -> list[Sequence]:
    if not image.is_file():
        raise UserError(f"{image} is annotated but missing. Unpack the images again.")
    footage = Footage((image,), is_video=False)
    return [Sequence(f"{image.stem}-{key}", image.stem, footage, box) for key, box in objects.items()]


def _entries(root: Path, split: str | None) -> Iterator[Entry]:
    path = root / "annotations" / f"instances_{split}2017.json"
    if not path.is_file():
        raise UserError(f"{path} is missing. Unpack it, or choose the other split with --split.")
    document = read_json(path)
    objects: dict[str, dict[int, Array]] = defaultdict(dict)
    try:
        names = {image["id"]: image["file_name"] for image in document["images"]}
        for annotation in document["annotations"]:
            box = np.array(annotation["bbox"], dtype=float).reshape(1, 4)
            if not annotation.get("iscrowd") and boxes.is_valid(box):
                objects[names[annotation["image_id"]]][annotation["id"]] = box
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not in COCO's format: {error!r}.") from error
    return (partial(_read, root / f"{split}2017" / name, objects[name]) for name in sorted(objects))


def _recognises(root: Path) -> bool:
    return any(root.glob("annotations/instances_*2017.json"))


LAYOUT = Layout(_recognises, _entries, protocol=None, splits=("train", "val"))
