"""Users' own clips, in any tree of folders.

walk.mp4, walk.txt       a video and its boxes
run/0001.jpg…, run.txt   a folder of frames; the boxes may also be run/boxes.txt or run/groundtruth.txt
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tracking.datasets import boxfile
from tracking.datasets.folders import Folder
from tracking.datasets.layout import Entry, Incomplete, Layout, refused
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media.footage import Footage

# Files of LaSOT, GOT-10k and VOT, which look like clips but have other coordinates, flags and test splits.
_BENCHMARK_FILES = {"full_occlusion.txt", "meta_info.ini", "sequence"}


def _read(name: str, path: Path, is_video: bool, box_file: Path) -> list[Sequence]:
    footage = Footage((path,), is_video=True) if is_video else Folder(path).frames(upright=True)
    return [Sequence(name, name, footage, boxfile.read(box_file))]


def _refuse_if_boxes(file: Path) -> list[Sequence]:
    """Or a clip whose footage is missing would drop out of the dataset unseen."""
    try:
        rows = len(boxfile.read(file))
    except UserError:
        rows = 0
    if rows:
        raise Incomplete(
            f"{file} holds boxes, but no video or folder of frames has its name. Add it, or move it."
        )
    return []


def _entry(root: Folder, path: Path, is_video: bool, claims: list[Path]) -> Entry:
    stem = path.with_suffix("") if is_video else path
    name = root.name_of(stem)
    if not claims:
        remedy = f"Put them in {stem.name}.txt beside it, or move it away."
        return refused(name, f"{path} has no boxes. {remedy}", Incomplete)
    if len(claims) > 1:
        return refused(name, f"{path} has several box files: {', '.join(f.name for f in claims)}. Keep one.")
    return Entry(name, partial(_read, name, path, is_video, claims[0]))


def _box_files(folder: Folder) -> dict[str, list[Path]]:
    """By the name that they claim."""
    found: dict[str, list[Path]] = {}
    for name in folder.ending(".txt", ".csv", ".tsv"):
        found.setdefault(_stem(name), []).append(folder.path / name)
    return found


def _inner_stems(folder: Folder) -> set[str]:
    return {folder.name, "boxes", "groundtruth"}


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _entries(root: Folder, folder: Folder, beside: list[Path]) -> Iterator[Entry]:
    """`beside` are the box files that bear this folder's name."""
    box_files, videos = _box_files(folder), folder.videos
    claimed = {*map(_stem, videos)}
    for name in videos:
        yield _entry(root, folder.path / name, True, box_files.get(_stem(name), []))
    if not videos and folder.has_images:
        claimed |= _inner_stems(folder)
        claims = sorted([*beside, *(file for stem in claimed for file in box_files.get(stem, []))])
        if _BENCHMARK_FILES.intersection(folder.files):
            cause = f"{folder.path} is a sequence of LaSOT, GOT-10k or VOT."
            yield refused(root.name_of(folder.path), f"{cause} Add it on its own, under its official name.")
        elif claims or folder is not root:
            yield _entry(root, folder.path, False, claims)
    for name in folder.folders:
        child = folder / name
        if child.has_images and not child.videos:
            claimed.add(name)
        yield from _entries(root, child, box_files.get(name, []))
    for file in (file for stem, files in box_files.items() if stem not in claimed for file in files):
        yield Entry(root.name_of(file), partial(_refuse_if_boxes, file))


def _recognises(folder: Folder) -> bool:
    stems = _box_files(folder).keys()
    return bool(
        stems & map(_stem, folder.videos)
        or (stems & _inner_stems(folder) and folder.has_images)
        or any((folder / name).has_images for name in stems & folder.folders)
    )


LAYOUT = Layout(_recognises, lambda root: {None: _entries(root, root, [])}, protocol="clips", own=True)
