"""Getting a folder of the driver's, such as a model's weights, to whichever node needs it."""

import hashlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pipelines import cluster
from pipelines.compute import shelf
from pipelines.job import Job
from pipelines.workspace import fingerprint
from tracking.files import forget_unused, replacing
from tracking.store.places import Place


@dataclass(frozen=True)
class Parcel:
    """As a path, it is this node's copy, which is fetched on first use."""

    files: tuple[tuple[str, Place], ...]

    def __fspath__(self) -> str:
        cache = cluster.own_cache() / "parcels"
        folder = cache / fingerprint.of_value([(name, str(place)) for name, place in self.files])
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "lock"):
            if not folder.exists():
                forget_unused(cache)
                with replacing(folder) as draft:
                    draft.mkdir()
                    for name, place in self.files:
                        (draft / name).write_bytes(shelf.read(place))
            folder.touch()
        return str(folder)


def send(job: Job, folder: Path) -> os.PathLike[str]:
    """On one machine that is the folder itself."""
    if job.shards.shelf is None:
        return folder
    parcels, files = job.shards.shelf / "parcels", []
    shelf.sweep(parcels)
    lasting = time.time() - shelf.KEPT_DAYS * 86400 / 2
    there = {name for name, written in shelf.listing(parcels).items() if written > lasting}
    for file in sorted(filter(Path.is_file, folder.iterdir())):
        data = file.read_bytes()
        if (name := hashlib.sha256(data).hexdigest()) not in there:
            shelf.write(parcels / name, data)
        files.append((file.name, parcels / name))
    return Parcel(tuple(files))
