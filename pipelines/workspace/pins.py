"""pins.yaml holds what DVC can't see cheaply, so that it can decide what is stale."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML

from pipelines.stages import STAGES
from pipelines.workspace import Workspace, fingerprint
from pipelines.workspace.params import Params
from tracking.files import replacing
from tracking.trackers import TRACKERS

_HEADER = "# Written by trackpipe, which refreshes it before each run.\n"


def read(workspace: Workspace) -> dict[str, Any]:
    file = workspace.root / "pins.yaml"
    return YAML(typ="safe", pure=True).load(file) or {} if file.exists() else {}


def refresh(workspace: Workspace, params: Params) -> None:
    before = read(workspace)
    sources = {}
    for name, dataset in params.datasets.items():
        folder = workspace.root / dataset.source
        if folder.is_dir():
            sources[name] = fingerprint.of_folder(folder)
        else:  # The shards hold the footage, so a source that has gone away makes nothing stale.
            was_seen = before.get("locations", {}).get(name) == dataset.source
            sources[name] = before["sources"][name] if was_seen else "missing"
    pins = {
        "gated": params.gated,
        "locations": {name: dataset.source for name, dataset in params.datasets.items()},
        "sources": sources,
        "code": {kind: code(kind) for kind in STAGES} | {"rollout": _rollout(params)},
    }
    if pins != before:
        text = StringIO()
        YAML().dump(pins, text)
        with replacing(workspace.root / "pins.yaml") as draft:
            draft.write_text(_HEADER + text.getvalue(), encoding="utf-8")


def _rollout(params: Params) -> str | dict[str, str]:
    """With several rounds it trains evaluators too. DVC has no dependency that is there only sometimes."""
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
