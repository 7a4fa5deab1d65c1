"""OTB-100 (Wu, Lim and Yang), as distributed: `<Video>/img/` and `<Video>/groundtruth_rect[.N].txt`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tracking.datasets import boxfile
from tracking.datasets.layout import Entry, Layout
from tracking.datasets.sequence import Sequence
from tracking.media.footage import Footage

_BOX_FILES = "groundtruth_rect*.txt"
_FIRST_PIXEL = (1, 1, 0, 0)
# The image numbers that are scored, where a video has more images than that.
_FRAME_RANGES = {
    "david": range(300, 771),
    "diving": range(1, 216),
    "football1": range(1, 75),
    "freeman3": range(1, 461),
    "freeman4": range(1, 284),
    "tiger1": range(6, 355),
}


def _videos(root: Path) -> list[Path]:
    return [root] if any(root.glob(_BOX_FILES)) else sorted(f.parent for f in root.glob("[!.]*/img"))


def _targets(folder: Path) -> tuple[str, dict[str, Path]]:
    """The video's name, and its box files by `-N`. Some copies give each target a folder, as `Jogging_1`."""
    files = sorted(folder.glob(_BOX_FILES)) or [folder / "groundtruth_rect.txt"]
    targets = {file.stem.removeprefix("groundtruth_rect").replace(".", "-"): file for file in files}
    if named := re.fullmatch(r"(.+)[-_.]([12])", folder.name):
        return named[1], {f"-{named[2]}": targets.get(f"-{named[2]}", folder / "groundtruth_rect.txt")}
    return folder.name, targets


def _read(folder: Path) -> list[Sequence]:
    footage = Footage.at(folder / "img")
    scored = _FRAME_RANGES.get(folder.name.lower())
    if scored:
        numbered = {int(f.stem): f for f in footage.files if isinstance(f, Path) and f.stem.isdecimal()}
        footage = Footage(tuple(numbered[n] for n in scored if n in numbered), is_video=False)
    sequences = []
    video, targets = _targets(folder)
    for target, file in targets.items():
        boxes = boxfile.read(file) - _FIRST_PIXEL
        if target and not len(boxes):  # Human4's first target.
            continue
        if scored and len(boxes) == scored[-1]:  # Tiger1's rows start at image 1.
            boxes = boxes[scored[0] - 1 :]
        sequences.append(Sequence(video + target, video, footage, boxes))
    return sequences


def _entries(root: Path, _split: str | None) -> Iterator[Entry]:
    return (partial(_read, folder) for folder in _videos(root))


def _recognises(root: Path) -> bool:
    return any(any(folder.glob(_BOX_FILES)) for folder in _videos(root))


LAYOUT = Layout(_recognises, _entries, protocol="otb", splits=("test",), benchmark_size=100)
