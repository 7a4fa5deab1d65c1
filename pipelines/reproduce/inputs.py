"""Furnishing the temporary workspace, which starts as the version's snapshot."""

import shutil
from typing import Any

from pipelines import manifests
from pipelines.registry import snapshot
from pipelines.registry.versions import Version
from pipelines.shards import Shards
from pipelines.stages import split_files
from pipelines.workspace import Workspace, params_file, parent_files, pins
from pipelines.workspace.params import Params
from pipelines.workspace.upgrade import upgrade
from tracking.errors import refuse
from tracking.files import read_json, write_json


def settle(workspace: Workspace, home: Workspace, made: dict[str, Any], tracker: str) -> Params:
    """The version's settings and parents, with this installation's code, on as many workers as it had."""
    trainings = {
        tracker if network == "tracker" else network: own[-1] for network, own in made["training"].items()
    }
    compute = params_file.read(home).compute.model_dump()
    if made["deterministic"]:
        workers, cpus = (
            {name: own[key] for name, own in trainings.items()} for key in ("workers", "threads")
        )
        compute |= {"workers": workers, "cpus": cpus, "device": "cpu"}
    values = params_file.read(workspace).model_dump() | {"trackers": [tracker], "compute": compute}
    params, then = params_file.changed(values, [], "the version's params.yaml"), pins.read(workspace)
    workspace.scratch.mkdir(parents=True)
    params_file.write(workspace, params)
    watched = dict.fromkeys(params.datasets, pins.NOTHING)
    pins.write(workspace, params, {"sources": then["sources"], "watched": watched}, then["parents"])
    upgrade(workspace)
    for pin in made["parent"].values():
        kept = parent_files.folder(home, pin)
        shutil.copytree(kept, parent_files.home(workspace) / kept.name, dirs_exist_ok=True)
    return params


def fetch_data(repo: Any, workspace: Workspace, shards: Shards, version: Version) -> None:
    """The manifests, the splits and their shards, from the cache or the remote. No test set is needed."""

    def fetch(names: set[str], in_place: bool = False) -> None:
        refuse(
            f"Data of {version} is not in DVC's cache or its remote. Run `dvc push` where it was made",
            sorted(shards.pull(repo, names, in_place)),
        )

    lock = workspace.root / "dvc.lock"
    wanted = {
        *map(split_files.file, split_files.ROLES),
        *map(manifests.file, params_file.read(workspace).datasets),
    }
    files = {path: name for path, name in snapshot.outputs(lock).items() if path in wanted}
    fetch(set(files.values()))
    for path, name in files.items():
        (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shards.cached(name), workspace.root / path)
    lock.unlink()
    write_json(workspace.root / split_files.file("test"), {"format": split_files.FORMAT, "datasets": {}})
    splits = (read_json(workspace.root / split_files.file(role)) for role in ("train", "val"))
    fetch({md5 for split in splits for part in split["datasets"].values() for md5 in part["shards"]}, True)
