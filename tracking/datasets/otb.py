"""OTB-100 (Wu, Lim and Yang), as distributed: `<Video>/img/` and `<Video>/groundtruth_rect[.N].txt`."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from tracking.datasets import boxfile, tables
from tracking.datasets.folders import Folder
from tracking.datasets.layout import Entry, Layout, Splits, by_split
from tracking.datasets.sequence import Sequence
from tracking.media.footage import NO_FOOTAGE

_BOX_FILE = "groundtruth_rect"
_FIRST_PIXEL = (1, 1, 0, 0)


def facts(name: str) -> tables.Facts | None:
    """Those of a target, however a copy spells it: `Jogging_1`, `jogging.1`, or `Human4` for `Human4-2`."""
    key = re.sub(r"[_.]([12])$", r"-\1", name.lower())
    return tables.sequences("otb").get("human4-2" if key == "human4" else key)


def _box_files(folder: Folder) -> list[str]:
    return [name for name in folder.ending(".txt") if name.startswith(_BOX_FILE)]


def _targets(folder: Folder) -> tuple[str, dict[str, str]]:
    """The video's name, and its box files by `-N`. Some copies give each target a folder, as `Jogging_1`."""
    files = _box_files(folder) or [f"{_BOX_FILE}.txt"]
    targets = {Path(file).stem.removeprefix(_BOX_FILE).replace(".", "-"): file for file in files}
    if named := re.fullmatch(r"(.+)[-_.]([12])", folder.name):
        return named[1], {f"-{named[2]}": targets.get(f"-{named[2]}", f"{_BOX_FILE}.txt")}
    return folder.name, targets


def _labels(path: Path) -> list[Sequence]:
    sequences = []
    video, targets = _targets(Folder(path))
    for target, file in targets.items():
        boxes = boxfile.read(path / file) - _FIRST_PIXEL
        if target and not len(boxes):  # Human4's first target.
            continue
        if known := facts(video + target):
            boxes = known.scored(boxes)
        sequences.append(Sequence(video + target, video, NO_FOOTAGE, boxes))
    return sequences


def _read(path: Path) -> list[Sequence]:
    sequences, images = _labels(path), Folder(path / "img")
    footage = images.frames(upright=False)
    for sequence in sequences[:1]:
        known = facts(sequence.name)
        if known and len(known.images) == len(sequence.boxes) != len(footage.files):
            footage = images.frames(upright=False, numbers=known.images)
    return [replace(sequence, footage=footage) for sequence in sequences]


def _find(root: Folder) -> Splits:
    videos = (
        video.path for video in root.find(lambda folder: _box_files(folder) or folder.folders == ["img"])
    )
    return by_split(("test", Entry(v.name, partial(_read, v), partial(_labels, v))) for v in videos)


LAYOUT = Layout(lambda folder: bool(_box_files(folder)), _find, "otb", splits=("test",), sizes={"test": 100})
