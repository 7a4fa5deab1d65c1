"""A dataset's source: a folder or an S3 prefix, which is read in place, or something to fetch and unpack."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import FileLock

from pipelines import downloads, terminal
from pipelines.downloads.catalogue import CATALOGUE
from pipelines.terminal import Advance
from pipelines.workspace import Workspace, fingerprint
from pipelines.workspace.params import Dataset
from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.files import discard, read_json, require_format, write_json

FORMAT = 1


def understood(given: str) -> str:
    """What the user typed, as a source with a whole path. A folder goes before a public dataset's name."""
    if given.startswith((*downloads.WEB, downloads.HUB, downloads.S3, downloads.KNOWN)):
        return given
    if "://" in given:
        raise UserError(f"Can't read {given.partition('://')[0]}:// addresses. Use https://, s3:// or hf://.")
    path = Path(given.removeprefix(downloads.ARCHIVES)).expanduser().resolve()
    if not path.exists():
        if given.lower() in CATALOGUE:
            return downloads.KNOWN + given.lower()
        raise UserError(
            f"{path} does not exist, and the known datasets are {', '.join(CATALOGUE)}. "
            "Check the path, or name one of those."
        )
    if given.startswith(downloads.ARCHIVES) or (path.is_dir() and _is_only_archives(path)):
        return f"{downloads.ARCHIVES}{path}"
    return str(path)


def _is_only_archives(folder: Path) -> bool:
    try:
        layouts.recognise(folder)
    except UserError:
        return downloads.holds_archives(folder)
    return False


@contextmanager
def visited(source: str, split: str | None) -> Iterator[Path]:
    """A source's folder, outside any workspace. What has to be unpacked for it is deleted afterwards."""
    if not downloads.is_fetched(source):
        yield in_place(source)
        return
    from pipelines.downloads.fetching import fetch

    with tempfile.TemporaryDirectory(prefix="trackpipe-") as folder:
        with terminal.progress("fetching") as advance:
            nothing_pinned: dict[str, Any] = {"checksum": None, "pinned": {}, "check": lambda: None}
            root = fetch(source, Path(folder), split=split, advance=advance, **nothing_pinned).root
        yield root


def located(source: str, base: Path) -> str:
    """With a whole path in place of one that starts at `base`."""
    if downloads.is_fetched(source):
        return downloads.located(source, base)
    return source if source.startswith(downloads.S3) else str(base / source)


def in_place(source: str) -> Path:
    """On S3 it only acts like a `Path`, and it sees the objects that are there now."""
    if not source.startswith(downloads.S3):
        return Path(source)
    from upath import UPath

    root = UPath(source.rstrip("/"))
    root.fs.invalidate_cache()
    return cast(Path, root)


def scanned(source: str) -> Path | None:
    """What to look at for changes. A download is taken to stay as it is."""
    if not downloads.is_fetched(source):
        return in_place(source)
    return Path(path) if (path := downloads.local_path(source)) else None


def is_gone(source: str) -> bool:
    """An empty folder counts: it is what an unmounted drive leaves."""
    root = scanned(source)
    return root is not None and not (root.is_file() or (root.is_dir() and any(root.iterdir())))


def checksums_file(dataset: str) -> str:
    return f"data/checksums/{dataset}.json"


def download_folder(workspace: Workspace, source: str, split: str | None) -> Path:
    """Datasets with one source share it."""
    key = [located(source, workspace.root), _split_to_fetch(source, split)]
    return (workspace.state / "sources").resolve() / fingerprint.of_value(key)


def _split_to_fetch(source: str, split: str | None) -> str | None:
    """Only the catalogue has other files for another split."""
    return split if source.startswith(downloads.KNOWN) else None


def readable(workspace: Workspace, name: str, dataset: Dataset) -> Path:
    """A dataset's folder, for a command that can't wait for the `fetch` stage."""
    if not downloads.is_fetched(dataset.source):
        return in_place(located(dataset.source, workspace.root))
    with terminal.progress(f"fetching {name}") as advance:
        root, record = fetch(workspace, name, dataset, advance)
    write_json(workspace.root / checksums_file(name), record)
    return root


def fetch(
    workspace: Workspace,
    name: str,
    dataset: Dataset,
    advance: Advance,
    check: Callable[[], None] = lambda: None,
) -> tuple[Path, dict[str, Any]]:
    """Fetches what isn't here yet. Returns the unpacked folder, and the content of the checksums' file."""
    from pipelines.downloads import fetching

    file = workspace.root / checksums_file(name)
    pinned: dict[str, str] = {}
    origin = None if downloads.local_path(dataset.source) else fingerprint.of_value(dataset.source)
    if file.exists():
        known = read_json(file)
        require_format(known["format"], FORMAT, file)
        pinned = known["checksums"] if known["source"] == origin else {}
    folder = download_folder(workspace, dataset.source, dataset.split)
    with FileLock(folder.with_suffix(".lock")):
        fetched = fetching.fetch(
            located(dataset.source, workspace.root),
            folder,
            split=_split_to_fetch(dataset.source, dataset.split),
            checksum=dataset.checksum,
            pinned=pinned,
            advance=advance,
            check=check,
        )
    return fetched.root, {"format": FORMAT, "source": origin, "checksums": fetched.checksums}


def forget(workspace: Workspace, name: str, dataset: Dataset) -> None:
    """Deletes the workspace's own copy, and the checksums."""
    discard(download_folder(workspace, dataset.source, dataset.split))
    if downloads.is_fetched(dataset.source):
        (workspace.root / checksums_file(name)).unlink(missing_ok=True)
