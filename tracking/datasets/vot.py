"""VOT2018 (Kristan et al.): `<seq>/groundtruth.txt` of rotated boxes, and images in `color/` or beside it."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.datasets import labelfile
from tracking.datasets.folders import Folder
from tracking.datasets.layout import Entry, Layout, absent_from_list, by_split
from tracking.datasets.sequence import Sequence
from tracking.media.footage import NO_FOOTAGE

_REGIONS = "groundtruth.txt"


def upright_boxes(regions: Array) -> Array:
    """The boxes that the papers start a tracker from: about a rotated one's area, at its centre."""
    corners = regions.reshape(-1, 4, 2)
    extent = corners.max(axis=1) - corners.min(axis=1)
    area = np.linalg.norm(np.diff(corners[:, :3], axis=1), axis=2).prod(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        size = np.sqrt(area / extent.prod(axis=1))[:, None] * extent + 1
    rotated = np.hstack([corners.mean(axis=1) - (size - 1) / 2, size])
    return np.where(np.isnan(regions[:, 4:5]), regions[:, :4], rotated)


def region_rows(text: str) -> Iterator[tuple[int, list[float], str]]:
    """Each line that isn't blank: its number, its numbers if it has only those, and its start."""
    for number, line in enumerate(labelfile.rows(text), start=1):
        plain = line.replace(",", ".") if ";" in line else line  # Then a comma is a decimal one.
        if cells := re.sub('[,;"]', " ", plain).split():
            try:
                row = list(map(float, cells))
            except ValueError:
                row = []
            yield number, row, line.strip()[:60]


def _regions(file: Path) -> Array:
    rows = array("d")
    with labelfile.naming(file):
        for number, row, line in region_rows(labelfile.text(file)):
            if len(row) not in (4, 8):
                raise ValueError(f"line {number}: expected 4 or 8 numbers, but found {line!r}.")
            rows.extend(row + [np.nan] * (8 - len(row)))
    return np.array(rows).reshape(-1, 8)


def _labels(path: Path) -> list[Sequence]:
    regions = _regions(path / _REGIONS)
    return [Sequence(path.name, path.name, NO_FOOTAGE, upright_boxes(regions), polygons=regions)]


def _images(folder: Folder) -> Folder:
    settings = labelfile.text(folder.path / "sequence") if "sequence" in folder.files else ""
    named = re.search(r"^channels\.color *= *(.+)/", settings, re.MULTILINE)
    name = named[1] if named else "color"
    return folder / name if name in folder.folders else folder


def _read(path: Path) -> list[Sequence]:
    return [replace(_labels(path)[0], footage=_images(Folder(path)).frames(upright=False))]


def _is_sequence(folder: Folder) -> bool:
    return "sequence" in folder.files or "color" in folder.folders or bool(folder.ending(".tag"))


def _entries(folder: Folder) -> list[Entry]:
    if _is_sequence(folder) or _REGIONS in folder.files:
        return [Entry(folder.name, partial(_read, folder.path), partial(_labels, folder.path))]
    entries = [entry for name in folder.folders for entry in _entries(folder / name)]
    return entries + absent_from_list(folder, {entry.name for entry in entries})


LAYOUT = Layout(
    lambda folder: _REGIONS in folder.files and _is_sequence(folder),
    lambda root: by_split(("test", entry) for entry in _entries(root)),
    protocol="vot2018",
    splits=("test",),
    sizes={"test": 60},
)
