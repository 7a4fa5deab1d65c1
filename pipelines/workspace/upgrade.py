"""Bringing an earlier release's dvc.yaml up to date, with whatever the user has added to it."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipelines.stages import WARM_STARTED
from pipelines.workspace import FORMAT, Workspace
from tracking.files import replacing

GRAPH = Path(__file__).with_name("dvc.yaml")


def upgrade(workspace: Workspace) -> None:
    if workspace.format == FORMAT:
        return
    yaml, file = YAML(), workspace.root / "dvc.yaml"
    yaml.width = 4096
    yaml.indent(sequence=4, offset=2)
    graph = yaml.load(file)
    if workspace.format < 2:
        _add_downloads(graph["stages"], yaml.load(GRAPH)["stages"])
    _add_parents(graph["stages"])
    next(entry for entry in graph["vars"] if "workspace_format" in entry)["workspace_format"] = FORMAT
    with replacing(file) as draft:
        yaml.dump(graph, draft)


def _add_downloads(stages: Any, new: Any) -> None:
    """Format 2 has the `fetch` stage, exclusions, and more dependencies of `ingest` and `bundle`."""
    stages.insert(0, "fetch", new["fetch"])
    ingest = stages["ingest"]
    ingest["foreach"] = new["ingest"]["foreach"]
    ingest["do"].setdefault("deps", []).insert(0, "${item}")
    ingest["do"]["params"].insert(0, "datasets.${key}.exclude")
    stages["bundle"]["do"]["deps"].append("data/splits/train.json")


def _add_parents(stages: Any) -> None:
    """In format 3 trainings depend on their parents, and a bundle records what it was chosen on."""

    def pinned(kind: str) -> Any:
        return next(entry for entry in stages[kind]["do"]["params"] if isinstance(entry, dict))["pins.yaml"]

    for kind, network in WARM_STARTED.items():
        stages[kind]["do"]["params"].insert(len(stages[kind]["do"]["params"]) - 1, "${item}.finetune")
        pinned(kind).append(f"parents.${{item}}.{network}")
    stages["bundle"]["do"]["deps"].append("data/splits/val.json")
    pinned("bundle").append("parents.${item}")
