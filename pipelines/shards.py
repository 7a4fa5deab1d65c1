"""Shards are objects of DVC's, named by MD5. This is the one module that knows how DVC lays those out.

Workers write them straight into the cache or the remote, so they are no stage's output. A `.dvc` file for
each dataset lets `dvc push`, `pull` and `gc` handle them all the same.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pipelines import cluster
from pipelines.workspace import Workspace
from pipelines.workspace.params import Storage
from tracking.errors import UserError
from tracking.files import replacing
from tracking.store.outages import patiently
from tracking.store.places import READERS, Place, Remote, Server


@dataclass(frozen=True)
class Shards:
    objects: Path
    """The cache's `files/md5` folder."""
    indexes: PathLike[str]
    """Where a node keeps the indexes that it builds."""
    remote: Place | None = None
    """The remote's `files/md5` folder, if shards are written there."""
    shelf: Place | None = None
    """On a cluster: the remote's folder for what isn't DVC's, such as checkpoints."""

    @classmethod
    def of(cls, repo: Any, workspace: Workspace, storage: Storage) -> Self:
        shared, objects = bool(cluster.address()), Path(repo.cache.local.path)
        cache = cluster.NodeFolder if shared else (workspace.state / "cache").joinpath
        if storage.place == "local" and not shared:
            return cls(objects, cache("indexes"))
        if not repo.config["core"].get("remote"):
            why = "RAY_ADDRESS names a cluster" if shared else "storage.place is remote"
            raise UserError(f"{why}, so shards go to DVC's remote. Name one: `dvc remote add -d NAME URL`.")
        remote = repo.cloud.get_remote()
        if remote.fs.protocol not in ("local", "s3"):
            raise UserError(
                f"Shards can be on S3 or a shared disk, but the DVC remote is {remote.fs.protocol}. "
                "Name another: `dvc remote add -d NAME URL`."
            )
        root: Place = Path(remote.path)
        if remote.fs.protocol == "s3":
            server = Server("s3", remote.fs.fs_args, cache("ranges"), int(storage.cache_gb * 1e9))
            root = Remote(server, remote.path.rstrip("/"))
        return cls(objects, cache("indexes"), root / "files" / "md5", root / "trackpipe" if shared else None)

    @property
    def readers(self) -> int:
        """How many threads should draw samples, to hide a server's latency."""
        return READERS if isinstance(self.remote, Remote) else 1

    def missing(self, md5s: Iterable[str]) -> set[str]:
        """Those that are not where shards are written."""
        md5s = list(md5s)
        with ThreadPoolExecutor(self.readers) as pool:
            found = pool.map(lambda md5: _exists(_object(self.remote or self.objects, md5)), md5s)
            return {md5 for md5, is_there in zip(md5s, found, strict=True) if not is_there}

    def can_read(self, md5s: Iterable[str]) -> bool:
        return all(_exists(_object(self.objects, md5)) for md5 in self.missing(md5s))

    def place(self, md5: str, dataset: str) -> Place:
        """The cache's copy, if there is one and the workers can read it."""
        if _exists(cached := self.cached(md5)):
            if not (self.shelf and self.remote):
                return cached
            _put(cached, _object(self.remote, md5), shutil.copyfile)
        if self.remote is None:
            raise UserError(
                f"A shard of {dataset} is not in DVC's cache. Fetch it with `dvc pull`, "
                f"or pack it again with `dvc repro --force ingest@{dataset}`."
            )
        return _object(self.remote, md5)

    def cached(self, name: str) -> Path:
        return self.objects / name[:2] / name[2:]

    def pull(self, repo: Any, names: set[str], in_place: bool) -> set[str]:
        """Gets objects into the cache, unless workers may read them `in_place`. Returns those not found."""
        from dvc_data.hashfile.hash_info import HashInfo

        absent = {name for name in names if not self.cached(name).exists()}
        if in_place and self.remote:
            return self.missing(absent)
        if absent and repo.config["core"].get("remote"):
            pulled = patiently(lambda: repo.cloud.pull([HashInfo("md5", name) for name in absent]))
            if pulled.failed:
                raise UserError(
                    f"{len(pulled.failed)} files couldn't be fetched from DVC's remote. Run again."
                )
        return {name for name in absent if not self.cached(name).exists()}

    def add(self, file: Path, suffix: str = "") -> str:
        """Takes a file, and returns its name."""
        with file.open("rb") as data:
            name = hashlib.file_digest(data, "md5").hexdigest() + suffix
        _put(file, _object(self.remote or self.objects, name))
        return name

    def track(self, sizes: Mapping[str, int], pointer: Path, scratch: Path) -> None:
        """Writes the `.dvc` file of a folder that holds these shards."""
        listing = scratch / f"{pointer.stem}.dir"
        listing.write_text(json.dumps([{"md5": md5, "relpath": f"{md5}.arrow"} for md5 in sorted(sizes)]))
        name = self.add(Path(shutil.copy(listing, listing.with_suffix(".copy"))), ".dir")
        _put(listing, _object(self.objects, name))  # `dvc gc` reads it, to know what to keep.
        folder = {"md5": name, "size": sum(sizes.values()), "nfiles": len(sizes), "hash": "md5"}
        with replacing(pointer, scratch) as draft:  # JSON is YAML too.
            draft.write_text(json.dumps({"outs": [folder | {"path": pointer.stem}]}, indent=1) + "\n")


def default_remote(config: Any) -> str | None:
    """Its address, from DVC's configuration."""
    return config["remote"].get(config["core"].get("remote"), {}).get("url")


def pointer_file(root: Path, dataset: str) -> Path:
    return root / "data" / "shards" / f"{dataset}.dvc"


def _object(folder: Place, name: str) -> Place:
    return folder / name[:2] / name[2:]


def _exists(place: Place) -> bool:
    if isinstance(place, Path):
        return place.is_file()
    try:  # s3fs's `isfile` would take a refusal or an outage for absence.
        return bool(patiently(lambda: place.server.files.info(place.path)))
    except FileNotFoundError:
        return False


def _put(file: Path, place: Place, transfer: Callable[[Path, Path], object] = shutil.move) -> None:
    if _exists(place):
        return
    if isinstance(place, Remote):
        patiently(lambda: place.server.files.put_file(str(file), place.path))
        return
    with replacing(place) as draft:
        transfer(file, draft)
        draft.chmod(0o444)
