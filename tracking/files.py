"""Files that appear whole or not at all, and the JSON that goes in them."""

import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tracking.errors import UserError

KEPT_UNUSED_DAYS = 7


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yields a path to make a file or folder at, which becomes `target` if the block succeeds.

    `scratch` must be on the same file system; by default the draft lies beside the target.
    """
    if scratch is None:
        scratch = target.parent
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".draft-") as folder:
        draft = Path(folder, target.name)
        yield draft
        target.parent.mkdir(parents=True, exist_ok=True)
        old = Path(folder, f"old-{target.name}")
        try:
            if draft.is_dir() and target.exists():
                target.rename(old)
            draft.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def discard(path: Path) -> None:
    """Deletes a file or a folder, if it is there. A folder is never left in part, to pass for a whole one."""
    if path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
            path.rename(Path(folder, path.name))


def sha256(file: Path) -> str:
    with file.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()


def forget_unused(cache: Path) -> None:
    """Deletes the folders that nobody has touched for a while."""
    for folder in cache.iterdir():
        with suppress(FileNotFoundError):  # Another process is at it too.
            if folder.is_dir() and time.time() - folder.stat().st_mtime > KEPT_UNUSED_DAYS * 86400:
                shutil.rmtree(folder)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}. Mend it, or restore a copy.") from error


def require_format(found: object, known: int, path: object) -> None:
    if found != known:
        raise UserError(f"{path} has format {found}, but this release reads {known}. Upgrade trackpipe.")
