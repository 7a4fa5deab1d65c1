"""What a workspace's disk holds that nothing needs. DVC's remote is left alone, as others may share it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pipelines import manifests, terminal
from pipelines.compute.shelf import KEPT_DAYS
from pipelines.graph import open_repo
from pipelines.registry import SNAPSHOT, snapshot
from pipelines.registry.versions import Registry
from pipelines.workspace import Workspace, parent_files, pins
from tracking.files import discard, read_json
from tracking.trackers import TRACKERS


@dataclass(frozen=True)
class Heap:
    what: str
    paths: list[Path]

    @cached_property
    def bytes(self) -> int:
        files = (file for path in self.paths for file in (path, *path.rglob("*")))
        return sum(file.stat().st_size for file in files if file.is_file())

    def delete(self) -> None:
        for path in self.paths:
            discard(path) if path.is_dir() else path.unlink()


@contextmanager
def planned(workspace: Workspace) -> Iterator[list[Heap]]:
    """The workspace stays locked until the block ends."""
    state, abandoned = workspace.state, time.time() - KEPT_DAYS * 86400
    with workspace.locked(), open_repo(workspace.root) as repo:
        parents = (pin for own in pins.read(workspace).get("parents", {}).values() for pin in own.values())
        pinned = {pin["bundle"] for pin in parents if pin}
        heaps = {
            "earlier outputs and shards in DVC's cache": _unused_objects(workspace, repo),
            "copies of registered bundles": state.glob("bundles/*"),
            "copies of earlier parents": (
                p for p in parent_files.home(workspace).glob("*") if p.name not in pinned
            ),
            "tracked sequences": state.glob("tracked/*"),
            "indexes, and pieces of remote shards": state.glob("cache/*"),
            "abandoned checkpoints": (
                p for p in state.glob("checkpoints/*") if p.stat().st_mtime < abandoned
            ),
        }
        yield [heap for what, paths in heaps.items() if (heap := Heap(what, list(paths))).bytes]


def _unused_objects(workspace: Workspace, repo: Any) -> list[Path]:
    objects = Path(repo.cache.local.path)
    if not objects.resolve().is_relative_to(workspace.root):
        terminal.err.print("DVC's cache is outside the workspace, and others may share it, so it stays.")
        return []
    # An old commit whose dvc.yaml doesn't resolve is passed over, but the working tree must.
    history = repo.used_objs(all_commits=True, all_experiments=True, force=True, skip_failed=True)
    needed = {
        one.value for used in (history, repo.used_objs(force=True)) for own in used.values() for one in own
    }
    needed |= _with_contents(_of_versions(workspace), objects)
    return [file for file in objects.glob("??/*") if file.parent.name + file.name not in needed]


def _of_versions(workspace: Workspace) -> dict[str, str]:
    """Each object's path by its name. From the registry, as a clone may lack the git tags."""
    registry, found = Registry(workspace), dict[str, str]()
    for version in (version for tracker in TRACKERS for version in registry.versions(tracker)):
        lock = f"{SNAPSHOT}/dvc.lock" if version.is_recorded else "dvc.lock"
        registry.download(str(version.record.run_id), lock, file := workspace.scratch / "dvc.lock")
        found |= {name: path for path, name in snapshot.outputs(file).items()}
    return found


def _with_contents(outputs: dict[str, str], objects: Path) -> set[str]:
    """With each folder's files, and each manifest's shards."""
    needed = set(outputs)
    for name, path in outputs.items():
        file = objects / name[:2] / name[2:]
        with suppress(FileNotFoundError):  # `exists` would take one that can't be read for absent.
            if name.endswith(".dir"):
                needed.update(entry["md5"] for entry in read_json(file))
            elif path.startswith("data/manifests/"):
                needed.update(shard["md5"] for shard in manifests.read(file))
    return needed
