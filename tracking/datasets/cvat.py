"""Exports of "CVAT for video", in any tree of folders.

<clip>/annotations.xml   with the export's images/, or with the video
walk.xml                 beside walk.mp4, the video that it names, or frames in walk/
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.datasets import tracks
from tracking.datasets.cvatfile import Export
from tracking.datasets.folders import Folder
from tracking.datasets.layout import Entry, Incomplete, Layout
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media.footage import Footage

_DEFAULT_STEM = "annotations"
_HEAD_BYTES = 4096
_FILES_ASKED = 4


def _footage(file: Path, export: Export) -> Footage:
    folder = Folder(file.parent)
    for stem in (file.stem, Path(export.source).stem):
        if videos := [name for name in folder.videos if Path(name).stem == stem]:
            return tracks.only_video(folder.path, videos, file)
        if stem in folder.folders:
            return (folder / stem).frames(upright=True)
    if len(folder.ending(".xml")) == 1:
        if "images" in folder.folders:  # Newer exports put them one folder further down.
            return next((folder / "images").find(lambda at: at.has_images), folder / "images").frames(
                upright=True
            )
        if folder.videos:
            return tracks.only_video(folder.path, folder.videos, file)
    raise Incomplete(
        f"{file} has no footage. Put {export.source or 'its video, under the same name,'} beside it, "
        'or export it with "Save images".'
    )


def _numbers(file: Path, export: Export, footage: Footage) -> Array:
    """The number by which the export calls each frame. Its own images are only those that CVAT showed."""
    if not footage.is_video:
        if len(footage.files) != len(export.frames):
            raise UserError(
                f"{file} is for {len(export.frames)} frames but has {len(footage.files)} images. "
                "Export it again, or put the video in their place."
            )
        return np.array(export.frames)
    with footage.open() as stream:
        if export.frames and stream.length <= export.frames[-1]:
            raise UserError(
                f"{footage.files[0]} has {stream.length} frames but {file} is for {export.frames[-1] + 1}. "
                "Give the video that was labelled."
            )
        if export.size and (size := next(stream.frames).shape[1::-1]) != export.size:
            raise UserError(
                f"{footage.files[0]} is {size[0]}x{size[1]} but {file} is for "
                f"{export.size[0]}x{export.size[1]}. Give the video that was labelled."
            )
        return np.arange(stream.length)


def _read(name: str, file: Path) -> list[Sequence]:
    export = Export.read(file)
    numbers = _numbers(file, export, footage := _footage(file, export))
    tracks.require_size(file, len(export.shapes), len(numbers))
    return tracks.sequences(file, name, name, footage, (export.track(key, numbers) for key in export.shapes))


def _is_export(file: Path) -> bool:
    with file.open("rb") as opened:
        head = opened.read(_HEAD_BYTES).replace(b"\0", b"")  # So that UTF-16 shows too.
    return bool(re.search(rb"<annotations[\s>].*<(version|meta)[\s>]", head, re.DOTALL))


def _entries(root: Folder) -> Iterator[Entry]:
    for folder in root.walk():
        for file in (folder.path / name for name in folder.ending(".xml")):
            if file.stem == _DEFAULT_STEM or _is_export(file):
                name = root.name_of(folder.path if file.stem == _DEFAULT_STEM else file.with_suffix(""))
                yield Entry(name, partial(_read, name, file))


def _recognises(folder: Folder) -> bool:
    return any(_is_export(folder.path / name) for name in folder.ending(".xml")[:_FILES_ASKED])


LAYOUT = Layout(_recognises, lambda root: {None: _entries(root)}, protocol="clips", own=True)
