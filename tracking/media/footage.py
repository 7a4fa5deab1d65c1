"""A sequence's frames: one video file or a list of images, on disk, on S3, in a zip or in a shard."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, Protocol, Self

from tracking.boxes import Array
from tracking.errors import UserError
from tracking.media import images, video, zipped

FOLDER_FPS = 25


class File(Protocol):
    def read_bytes(self) -> bytes: ...

    def open(self, mode: Literal["rb"]) -> IO[bytes]: ...


@dataclass(frozen=True)
class Footage:
    files: tuple[File, ...]
    is_video: bool
    upright: bool = True
    """Whether images are turned as their EXIF tags say. It follows how the boxes were drawn."""

    @classmethod
    def at(cls, path: Path) -> Self:
        """A video file, or a folder of frames."""
        if not path.exists():
            raise UserError(f"{path} does not exist. Give a video file or a folder of frames.")
        if not path.is_dir():
            return cls((path,), is_video=True)
        if not (files := images.in_folder(path)):
            raise UserError(f"{path} holds no images. Give the folder that has the frames in it.")
        return cls(tuple(files), is_video=False)

    @property
    def sources(self) -> tuple[File, ...]:
        """The distinct files that hold it: for images in a zip, the zip."""
        return tuple(dict.fromkeys(f.archive if isinstance(f, zipped.Member) else f for f in self.files))

    def decode(self, data: bytes, name: str) -> Array:
        """One of its images, the way up that its boxes were drawn."""
        return images.decode(data, name, self.upright)

    @contextmanager
    def open(self, start: int = 0) -> Iterator[video.Stream]:
        """The frames come from `start` on. The length counts them all."""
        first = self.files[0]
        if not self.is_video:
            yield video.Stream(len(self.files), FOLDER_FPS, self._images(start))
        elif isinstance(first, Path):
            with video.read(first, str(first), start) as stream:
                yield stream
        else:
            with tempfile.NamedTemporaryFile() as copy, first.open("rb") as data:
                shutil.copyfileobj(data, copy, 1 << 20)
                copy.flush()
                with video.read(Path(copy.name), str(first), start) as stream:
                    yield stream

    def _images(self, start: int) -> Iterator[Array]:
        shape = None
        for file in self.files[start:]:
            frame = self.decode(file.read_bytes(), str(file))
            shape = shape or frame.shape
            require_shape(frame, shape, file)
            yield frame


NO_FOOTAGE = Footage((), is_video=False)
"""Stands in where only the labels are read."""


def require_shape(frame: Array, first: tuple[int, ...], file: File) -> None:
    if frame.shape != first:
        raise UserError(
            f"{file} is {frame.shape[1]}x{frame.shape[0]}, but the first frame is "
            f"{first[1]}x{first[0]}. Keep only one video's frames in a folder."
        )
