"""Unpacks an archive that nobody vouches for.

Only folders and plain files are made, never a symbolic link, so no member can be led out of the folder.
"""

import os
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rich.filesize import decimal

from pipelines.downloads import disk, members
from pipelines.downloads.members import Member
from pipelines.downloads.parts import inner_path
from tracking.damage import is_damage
from tracking.errors import UserError

MOST_BYTES = 4 * 10**12
MOST_MEMBERS = 30_000_000
MOST_GROWTH = 200
"""Times the archive's own size."""
ALWAYS_ALLOWED = 10**9
"""Bytes that an archive of any size may grow to."""

_CHUNK = 1 << 20
_MOST_HOPS = 40
_BLOCK = 4096
"""What a member takes on the disk beyond its size, at most."""
_BY_HAND = "If you trust it, unpack it yourself and add the folder."


class BadFile(UserError):
    """The bytes are wrong, so a download of them isn't worth keeping."""


def require_archive(file: Path, name: str) -> None:
    """Goes by the content, since a URL need not tell."""
    with file.open("rb") as data:
        start = data.read(tarfile.BLOCKSIZE)
    if start.startswith((b"PK", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or tarfile.is_tarfile(file):
        return
    if any(tag in start.lower() for tag in (b"<!doctype html", b"<html")):
        raise BadFile(
            f"{name} is a web page, not an archive: probably a login or a confirmation. "
            "Download the archive in a browser, and add the file."
        )
    raise BadFile(f"{name} is not a zip or tar archive. Check that the source is the archive itself.")


def unpack(file: Path, name: str, folder: Path, reach: Callable[[int], None]) -> None:
    """Fills an empty folder. `reach` is told, often, a position that the reading has passed."""
    with file.open("rb") as data, _explained(name):
        is_zip = data.read(2) == b"PK" and not tarfile.is_tarfile(file)
        if is_zip:  # Its table of contents lets us refuse it before a byte is written.
            for _ in _within_limits(members.of_zip(data), file, name, folder):
                reach(0)
        data.seek(0)
        links = {}
        with closing(members.of_zip(data) if is_zip else members.of_tar(data)) as listed:
            for member in _within_limits(listed, file, name, folder):
                reach(0)
                place = _place(member, name, folder)
                if member.kind == "folder":
                    place.mkdir(parents=True, exist_ok=True)
                elif member.kind == "link":
                    links[place] = member
                else:
                    links.pop(place, None)  # The last member of a name wins.
                    _write(member, place, lambda: reach(data.tell()))
        _link(links, name, folder)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise UserError(f"{name} can't be unpacked: {error}. {_BY_HAND}") from error
    except Exception as error:
        if not is_damage(error):
            raise
        cause = str(error).partition("\n")[0].rstrip(":.") or "it ends early"
        raise BadFile(f"{name} is damaged or cut off ({cause}). Download it again.") from error


def _within_limits(listed: Iterable[Member], file: Path, name: str, folder: Path) -> Iterator[Member]:
    """The declared sizes can be trusted, since zipfile and tarfile read no further."""
    limit = min(MOST_BYTES, max(ALWAYS_ALLOWED, MOST_GROWTH * file.stat().st_size))
    room, size = disk.room(folder), 0
    for count, member in enumerate(listed, start=1):
        size += max(member.size, 0)
        if count > MOST_MEMBERS:
            raise UserError(f"{name} has more than {MOST_MEMBERS:,} members, which is the limit. {_BY_HAND}")
        if size > limit:
            raise UserError(f"{name} unpacks to more than {decimal(limit)}, which is its limit. {_BY_HAND}")
        if (needed := size + count * _BLOCK) > room:
            raise disk.no_room(folder, f"Unpacking {name}", needed, room)
        if not member.name.startswith("__MACOSX/"):
            yield member


def _place(member: Member, name: str, folder: Path) -> Path:
    path = inner_path(member.name)
    if path is None:
        raise BadFile(f"{name} would write outside its folder, to {member.name!r}. Get a sound copy.")
    if member.kind == "special":
        raise BadFile(f"{name} holds a device or a pipe, {member.name!r}. Get a sound copy.")
    return folder / path


def _write(member: Member, place: Path, tick: Callable[[], None]) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    crc = 0
    with member.open() as content, place.open("wb") as out:
        while chunk := content.read(_CHUNK):
            out.write(chunk)
            crc = zlib.crc32(chunk, crc)
            tick()
    # Ingest tells changes by size and time, and many archives give every member one fixed time.
    # So the fraction of the second comes from the content.
    time = min(max(member.time, 0), 2**32) * 10**9 + crc % 10**9
    os.utime(place, ns=(time, time))


def _link(links: dict[Path, Member], name: str, folder: Path) -> None:
    """A link that leads to one of the archive's own files becomes a second name for that file."""
    for place, member in links.items():
        file: Path | None = place
        for _ in range(_MOST_HOPS):
            if file not in links:
                break
            file = folder / target if (target := inner_path(links[file].target)) else None
        if not file or not file.is_file():
            raise UserError(
                f"{name} has a link, {member.name!r}, to something other than its files. {_BY_HAND}"
            )
        if file != place:  # tar stores a file that is named twice as a link to itself.
            place.parent.mkdir(parents=True, exist_ok=True)
            place.unlink(missing_ok=True)
            place.hardlink_to(file)
