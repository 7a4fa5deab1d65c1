"""Users' own clips, in any tree of folders.

walk.mp4, walk.txt       a video and its boxes
run/0001.jpg…, run.txt   a folder of frames; the boxes may also be run/boxes.txt or run/groundtruth.txt
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tracking.datasets import boxfile
from tracking.datasets.layout import Entry, Layout
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media import images, video
from tracking.media.footage import Footage

_BOX_SUFFIXES = {".txt", ".csv", ".tsv"}
# Files of LaSOT, GOT-10k and VOT, which look like clips but have other coordinates, flags and test splits.
_BENCHMARK_FILES = ("full_occlusion.txt", "meta_info.ini", "sequence")


def _find(root: Path) -> Iterator[tuple[Path | None, list[Path]]]:
    """Each video or folder of frames, with the box files that claim it; then each text file left over."""
    box_files: dict[Path, list[Path]] = {}
    claimed: set[Path] = set()
    for parent, folders, names in os.walk(root, followlinks=True):
        folder = Path(parent)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files = [folder / name for name in sorted(names) if not name.startswith(".")]
        for file in files:
            if file.suffix.lower() in _BOX_SUFFIXES:
                box_files.setdefault(file.with_suffix(""), []).append(file)
        videos = [file for file in files if file.suffix.lower() in video.SUFFIXES]
        for file in videos:
            claims = box_files.get(file.with_suffix(""), [])
            claimed.update(claims)
            yield file, claims
        if not videos and any(file.suffix.lower() in images.SUFFIXES for file in files):
            stems = {folder, folder / folder.name, folder / "boxes", folder / "groundtruth"}
            claims = sorted(file for stem in stems for file in box_files.get(stem, []))
            claimed.update(claims)
            if claims or folder != root:
                yield folder, claims
    yield from ((None, [file]) for files in box_files.values() for file in files if file not in claimed)


def _refuse_if_boxes(file: Path) -> list[Sequence]:
    """Or a clip whose footage is missing would drop out of the dataset unseen."""
    try:
        rows = len(boxfile.read(file))
    except UserError:
        rows = 0
    if rows:
        raise UserError(
            f"{file} holds boxes, but no video or folder of frames has its name. Add it, or move it."
        )
    return []


def _read(root: Path, path: Path, box_files: list[Path]) -> list[Sequence]:
    stem = path if path.is_dir() else path.with_suffix("")
    if not box_files:
        raise UserError(f"{path} has no boxes. Put them in {stem.name}.txt beside it, or move it away.")
    if len(box_files) > 1:
        raise UserError(f"{path} has several box files: {', '.join(f.name for f in box_files)}. Keep one.")
    if any((path / name).is_file() for name in _BENCHMARK_FILES):
        raise UserError(f"{path} is in the layout of LaSOT, GOT-10k or VOT, which this release can't read.")
    name = root.name if stem == root else stem.relative_to(root).as_posix()
    return [Sequence(name, name, Footage.at(path), boxfile.read(box_files[0]))]


def _entries(root: Path, _split: str | None) -> Iterator[Entry]:
    for path, box_files in _find(root):
        yield partial(_read, root, path, box_files) if path else partial(_refuse_if_boxes, box_files[0])


def _recognises(root: Path) -> bool:
    return any(path and (box_files or path.is_file()) for path, box_files in _find(root))


LAYOUT = Layout(_recognises, _entries, protocol="clips")
