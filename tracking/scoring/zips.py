"""Zips of result files, which are small enough to hold in memory."""

import zipfile
from pathlib import Path

from tracking.damage import is_damage
from tracking.errors import UserError
from tracking.files import replacing

MAX_BYTES = 1 << 30


def read(path: Path) -> dict[str, bytes]:
    """The files by their paths."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_BYTES >> 30} GB. Put only result files in it.")
            return {member.filename: archive.read(member) for member in members}
    except Exception as error:
        if not (is_damage(error) or isinstance(error, RuntimeError)):  # A password.
            raise
        raise UserError(f"{path} can't be read as a zip: {error}. Pack it again.") from error


def write(path: Path, texts: dict[str, str]) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
