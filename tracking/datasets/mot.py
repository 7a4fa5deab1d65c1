"""Labels in MOT's format, as MOTChallenge lays them out and as CVAT exports them.

<clip>/gt/gt.txt or <clip>/gt.txt, with the frames in <clip>/img1/ or one video in <clip>/
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.datasets import labelfile, motfile, tracks
from tracking.datasets.folders import Folder, image_number
from tracking.datasets.layout import Entry, Incomplete, Layout, refused
from tracking.datasets.motfile import BOX, CLASS, CONSIDERED, FRAME, ID, VISIBILITY
from tracking.datasets.sequence import Flag, Sequence
from tracking.errors import UserError
from tracking.media import images
from tracking.media.footage import Footage

_FIRST_PIXEL = (1, 1, 0, 0)
_CHALLENGE = re.compile(r"(MOT\d\d-\d\d)(-DPM|-FRCNN|-SDP)?")  # MOT17 has each video once for each detector.
_NOT_TARGETS = range(8, 14)  # The challenge's classes of distractors, occluders, reflections and crowds.
_MIN_VISIBILITY = 0.25


def _labels_in(folder: Folder) -> Folder | None:
    """The folder that holds a clip's `gt.txt`."""
    places = [folder / "gt", folder] if "gt" in folder.folders else [folder]
    return next((place for place in places if "gt.txt" in place.files), None)


def _seqinfo(folder: Folder) -> dict[str, str]:
    text = labelfile.text(folder.path / "seqinfo.ini") if "seqinfo.ini" in folder.files else ""
    return {key.lower(): value for key, value in re.findall(r"^\s*(\w+) *= *(.*?)\s*$", text, re.MULTILINE)}


def _footage(folder: Folder, file: Path, rows: Array, from_cvat: bool) -> tuple[Footage, Array]:
    """The footage, and the number by which the labels call each of its frames."""
    info = _seqinfo(folder)
    frames = folder / name if (name := info.get("imdir", "img1")) in folder.folders else folder
    if frames is folder and folder.videos:
        footage = tracks.only_video(folder.path, folder.videos, file)
        with footage.open() as stream:
            numbers = np.arange(stream.length) + 1
    elif frames.has_images:
        footage = frames.frames(upright=True)
        numbers = np.array([image_number(name) for name in images.in_order(frames.files)])
        # Images go by the numbers in their names where those fit the labels, and otherwise by their order.
        if not (0 if from_cvat else 1) <= numbers.min() <= rows[:, FRAME].min(initial=np.inf):
            numbers = np.arange(len(numbers)) + 1
    else:
        raise UserError(
            f"{file} has no footage. Put the frames in {folder.path / name}, or the video beside it."
        )
    if (length := info.get("seqlength")) and length != str(len(numbers)):
        raise UserError(
            f"{folder.path} has {len(numbers)} frames but seqinfo.ini says {length}. Correct either."
        )
    if len(strays := np.setdiff1d(rows[:, FRAME], numbers)):
        raise UserError(
            f"{file} labels frame {strays[0]:.0f}, which is not among the {len(numbers)} frames "
            f"({numbers[0]} to {numbers[-1]}). Put back what is missing; frames count from 1."
        )
    return footage, numbers


def _tracks(file: Path, rows: Array, numbers: Array) -> Iterator[tracks.Track]:
    rows = rows[np.lexsort((rows[:, FRAME], rows[:, ID]))]
    if len(twice := rows[1:][(rows[1:, :2] == rows[:-1, :2]).all(axis=1)]):
        raise UserError(
            f"{file} has two boxes for id {twice[0, ID]:.0f} in frame {twice[0, FRAME]:.0f}. Keep one."
        )
    keys, starts, lengths = np.unique(rows[:, ID], return_index=True, return_counts=True)
    tracks.require_size(file, len(followed := np.flatnonzero(lengths > 1)), len(numbers))
    for key, start, length in zip(keys[followed], starts[followed], lengths[followed], strict=True):
        track = rows[start : start + length]
        at, visibility = np.searchsorted(numbers, track[:, FRAME]), track[:, VISIBILITY]
        ignored, hidden = track[:, CONSIDERED] == 0, visibility == 0
        boxes, flags = np.full((len(numbers), 4), np.nan), np.zeros(len(numbers), np.uint8)
        boxes[at] = np.where((ignored | hidden)[:, None], np.nan, track[:, BOX])
        faint = Flag.UNFIT.where((visibility > 0) & (visibility < _MIN_VISIBILITY))
        flags[at] = np.where(ignored, Flag.UNLABELLED, Flag.HIDDEN.where(hidden) | faint)
        yield f"{key:.0f}", boxes, flags


def _read(name: str, path: Path, labels: Path) -> list[Sequence]:
    rows, from_cvat = motfile.read(file := labels / "gt.txt"), "labels.txt" in Folder(labels).files
    footage, numbers = _footage(Folder(path), file, rows, from_cvat)
    if not from_cvat:  # CVAT writes its own coordinates, which count from 0.
        rows[:, BOX] -= _FIRST_PIXEL
    if not rows[:, VISIBILITY].any():  # Then it only fills the column.
        rows[:, VISIBILITY] = 1
    if challenge := _CHALLENGE.fullmatch(path.name):
        rows = rows[~np.isin(rows[:, CLASS], _NOT_TARGETS)]
    rows = rows[rows[:, ID] >= 0]  # The others are detections.
    return tracks.sequences(
        file, name, challenge[1] if challenge else name, footage, _tracks(file, rows, numbers)
    )


def _entries(root: Folder) -> Iterator[Entry]:
    for folder in root.find(lambda at: _labels_in(at) or "seqinfo.ini" in at.files or "img1" in at.folders):
        name = root.name_of(folder.path)
        if labels := _labels_in(folder):
            yield Entry(name, partial(_read, name, folder.path, labels.path))
        # MOTChallenge withholds every box of its test split.
        elif not (folder.path.parent.name == "test" and "seqinfo.ini" in folder.files):
            yield refused(name, f"{folder.path} has no gt/gt.txt. Add it, or move the clip away.", Incomplete)


LAYOUT = Layout(
    lambda folder: bool(_labels_in(folder)), lambda root: {None: _entries(root)}, "clips", own=True
)
