"""Zip and tar archives, read as one kind of thing: members, in order."""

import calendar
import io
import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import IO, Literal

_TAR_END_CHUNK = 1 << 20
_ZIP_ENCRYPTED = 0x1


@dataclass(frozen=True)
class Member:
    name: str
    kind: Literal["file", "folder", "link", "special"]
    size: int = 0
    time: int = 0
    """Seconds since 1970."""
    open: Callable[[], IO[bytes]] = io.BytesIO
    target: str = ""
    """A link's, from the archive's top."""


def of_zip(data: IO[bytes]) -> Generator[Member]:
    try:  # `zip` writes names in UTF-8 without saying so.
        archive = zipfile.ZipFile(data, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(data)
    with archive:
        for info in archive.infolist():
            if info.flag_bits & _ZIP_ENCRYPTED:
                raise NotImplementedError("it has a password")
            if info.filename.endswith(("/", "\\")):
                yield Member(info.filename, "folder")
            elif stat.S_ISLNK(info.external_attr >> 16):
                with archive.open(info) as content:
                    target = content.read(4096).decode(errors="replace")
                yield Member(info.filename, "link", target=_beside(info.filename, target))
            else:
                year, month, *rest = info.date_time  # In no time zone. Some writers leave the month at 0.
                time = calendar.timegm((year, min(max(month, 1), 12), *rest))
                yield Member(info.filename, "file", info.file_size, time, partial(archive.open, info))


def of_tar(data: IO[bytes]) -> Generator[Member]:
    with tarfile.open(fileobj=data) as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # ImageNet's would take a gigabyte.
            if info.isreg():
                content = partial(archive.fileobject, archive, info)
                yield Member(info.name, "file", info.size, int(info.mtime), content)
            elif info.issym() or info.islnk():
                target = _beside(info.name, info.linkname) if info.issym() else info.linkname
                yield Member(info.name, "link", target=target)
            else:
                yield Member(info.name, "folder" if info.isdir() else "special")
        _require_end(archive)


def _require_end(archive: tarfile.TarFile) -> None:
    """tarfile takes a cut-off or damaged header for the end, and stops before the compression's checksum."""
    if archive.fileobj.tell() != archive.offset + tarfile.BLOCKSIZE:
        raise tarfile.ReadError("it ends early")
    while chunk := archive.fileobj.read(_TAR_END_CHUNK):
        if chunk.strip(b"\0"):
            raise tarfile.ReadError("a member's header is unreadable")


def _beside(link: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
