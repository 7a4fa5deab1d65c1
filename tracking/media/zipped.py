"""Images that are read straight from a zip."""

import io
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tracking.damage import is_damage
from tracking.errors import UserError
from tracking.media import images

MAX_IMAGE_BYTES = 256 << 20


@dataclass(frozen=True, slots=True)
class Member:
    archive: Path
    name: str
    contents: int = field(repr=False)
    """A checksum of the zip's directory, so that a zip that was replaced is opened afresh."""

    def read_bytes(self) -> bytes:
        with _refusing_damage(self):
            return _last.read(self)

    def open(self, mode: str) -> io.BytesIO:
        return io.BytesIO(self.read_bytes())

    def __str__(self) -> str:
        return f"{self.archive}/{self.name}"


def frames(archive: Path) -> tuple[Member, ...]:
    """The zip's images, in numeric order."""
    with _refusing_damage(archive), archive.open("rb") as file, zipfile.ZipFile(file) as opened:
        listed = opened.infolist()
    if any(item.file_size > MAX_IMAGE_BYTES for item in listed):
        raise UserError(f"{archive} holds a file of over {MAX_IMAGE_BYTES >> 20} MB. Download it again.")
    contents = zlib.crc32(repr([(item.filename, item.header_offset, item.CRC) for item in listed]).encode())
    if not (names := images.in_order(item.filename for item in listed if "/." not in item.filename)):
        raise UserError(f"{archive} holds no images. Download it again.")
    return tuple(Member(archive, name, contents) for name in names)


class _LastZip(threading.local):
    """Each thread keeps one zip open, as reading its directory again for every frame is quadratic."""

    key: tuple[Path, int] | None = None

    def read(self, member: Member) -> bytes:
        opened, self.key = self.key, None  # After a failure the zip is opened again: it may be mended.
        if opened != (member.archive, member.contents):
            # Given a name, ZipFile closes the file when it is dropped. A remote file closes itself.
            local = isinstance(member.archive, Path)
            self.zip = zipfile.ZipFile(member.archive if local else member.archive.open("rb"))
        data = self.zip.read(member.name)
        self.key = member.archive, member.contents
        return data


_last = _LastZip()


@contextmanager
def _refusing_damage(file: Path | Member) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (is_damage(error) or isinstance(error, KeyError | RuntimeError)):  # A lost member, a password.
            raise
        raise UserError(f"{file} is corrupt or cut off ({error}). Download the zip again.") from error
