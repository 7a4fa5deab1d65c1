"""pins.yaml holds what DVC can't see cheaply, so that it can decide what is stale."""

from collections.abc import Collection
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipelines import downloads
from pipelines.stages import STAGES, WARM_STARTED
from pipelines.workspace import Workspace, fingerprint, scans, sources
from pipelines.workspace.params import Dataset, Params
from tracking.datasets.layouts import LAYOUTS
from tracking.files import replacing
from tracking.trackers import TRACKERS

MANY_FILES, MANY_BYTES = 50_000, 50 << 30
"""DVC reads each file of a folder that it watches once, so it watches no larger one."""
NOTHING = ".dvcignore"
"""Watched in place of such a folder: DVC has no dependency that is there only sometimes."""

_HEADER = "# Written by trackpipe, which refreshes it before each run.\n"


def read(workspace: Workspace) -> dict[str, Any]:
    file = workspace.root / "pins.yaml"
    return YAML(typ="safe", pure=True).load(file) or {} if file.exists() else {}


def refresh(workspace: Workspace, params: Params, rescan: Collection[str] = ()) -> None:
    """A large public dataset is scanned again only if it is named."""
    before = read(workspace)
    scanned = of_sources(params.datasets, workspace.root, before, rescan)
    write(workspace, params, scanned, before.get("parents", {}))


def write(workspace: Workspace, params: Params, scanned: dict[str, Any], parents: dict[str, Any]) -> None:
    """`scanned` is what `of_sources` gave, for these datasets or more. `parents` are the earlier pins'."""
    pins = {
        "gated": params.gated,
        "fetched": [
            name for name, dataset in params.datasets.items() if downloads.is_fetched(dataset.source)
        ],
        "locations": {name: dataset.source for name, dataset in params.datasets.items()},
        **scanned,
        "watched": {name: scanned["watched"][name] for name in params.datasets},
        "code": {kind: code(kind) for kind in STAGES} | {"rollout": _rollout(params)},
        "parents": {name: _parents(params, name, parents.get(name, {})) for name in TRACKERS},
    }
    _store(workspace, pins)


def set_parent(workspace: Workspace, tracker: str, network: str, parent: object) -> None:
    pins = read(workspace)
    pins["parents"][tracker][network] = parent
    _store(workspace, pins)


def _parents(params: Params, tracker: str, before: dict[str, Any]) -> dict[str, Any]:
    """A pin stays for as long as the same parent is asked for."""
    asked = params.tracker(tracker).finetune.parent
    return {
        network: pin if (pin := before.get(network)) and pin["asked"] == asked else None
        for network in WARM_STARTED.values()
    }


def _store(workspace: Workspace, pins: dict[str, Any]) -> None:
    if pins != read(workspace):
        text = StringIO()
        YAML().dump(pins, text)
        with replacing(workspace.root / "pins.yaml") as draft:
            draft.write_text(_HEADER + text.getvalue(), encoding="utf-8")


def of_sources(
    datasets: dict[str, Dataset], base: Path, before: dict[str, Any], rescan: Collection[str] = ()
) -> dict[str, Any]:
    """Each source's digest; the large ones; and what DVC itself watches, so that `dvc repro` sees changes."""
    digests, large, watched = {}, [], {}
    for name, dataset in datasets.items():
        root = sources.scanned(sources.located(dataset.source, base))
        was_seen = before.get("locations", {}).get(name) == dataset.source
        skipped = was_seen and name in before.get("large", []) and name not in rescan
        scan = None if root is None or skipped else _scan(root, dataset)
        # The shards hold the footage, so a source that has gone away makes nothing stale.
        unseen = "download" if root is None else before["sources"][name] if was_seen else "missing"
        digests[name] = scan.digest if scan else unseen
        if skipped or (scan and scan.files > MANY_FILES and not LAYOUTS[dataset.layout].own):
            large.append(name)
        if downloads.is_fetched(dataset.source):
            watched[name] = sources.checksums_file(name)
        elif scan and scan.suits_dvc and scan.files <= MANY_FILES and scan.bytes <= MANY_BYTES:
            watched[name] = dataset.source
        else:
            watched[name] = NOTHING
    return {"sources": digests, "large": large, "watched": watched}


def _scan(root: Path, dataset: Dataset) -> scans.Scan | None:
    labels = LAYOUTS[dataset.layout].labels_outside(root) if root.is_dir() else []
    return scans.scan(root, *labels)


def _rollout(params: Params) -> str | dict[str, str]:
    """With several rounds it trains evaluators too."""
    blocks = (params.tracker(name) for name in params.gated)
    evaluators = [block.evaluator.model_dump() for block in blocks if block.rollout.rounds > 1]
    return fingerprint.of_value([code("rollout"), evaluators]) if evaluators else code("rollout")


def code(kind: str) -> str | dict[str, str]:
    """The fingerprint of a stage's code; one for each tracker, if it loads a tracker's modules by name."""
    stage, loaded = f"pipelines.stages.{kind}", STAGES[kind].tracker_modules
    if not loaded:
        return fingerprint.of_code(stage)
    return {
        name: fingerprint.of_code(stage, *(f"{package}.{module}" for module in loaded))
        for name, package in TRACKERS.items()
    }
