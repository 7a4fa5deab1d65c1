"""What made a version, and what differs between two."""

import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.cluster import installation
from pipelines.downloads import redacted
from pipelines.workspace import git, parent_files
from tracking import bundle, pretrained
from tracking.config import flattened
from tracking.errors import UserError
from tracking.files import read_json, sha256
from tracking.training import conditions

if TYPE_CHECKING:
    from pipelines.agenda import Pipeline

FORMAT = 1
FILE = "lineage.json"


def of(pipeline: Pipeline, tracker: str) -> dict[str, Any]:
    workspace, params, graph = pipeline.workspace, pipeline.params, pipeline.graph
    networks, settings = params.networks(tracker), params.tracker(tracker)
    folder = workspace.root / "bundles" / tracker
    trainings = {network: conditions.read(bundle.weights_file(folder, network)) for network in networks}
    models = [settings.model, *([settings.metricnet.model] if settings.gated else [])]
    values = params.model_dump(include={"seed", "datasets", "store", "split", tracker})
    for dataset in values["datasets"].values():
        dataset["source"] = redacted(dataset["source"])
    return {
        "format": FORMAT,
        "dataset": {name: graph.output_hash(f"ingest@{name}") for name in params.datasets},
        "params": values,
        "code": code(pipeline, tracker),
        "environment": environment(),
        "backbone": {model.backbone: sha256(pretrained.weights(model.backbone)) for model in models},
        "parent": parent_files.of_networks(workspace, tracker, networks),
        "training": trainings,
        "deterministic": conditions.are_deterministic(list(trainings.values())),
        "gate": sorted(read_json(workspace.root / "data/splits/gate.json")["families"]),
    }


def tags(lineage: dict[str, Any]) -> dict[str, str]:
    """The parts to search by."""
    parts = {key: lineage[key] for key in ("dataset", "code", "backbone", "deterministic")}
    parents = {network: pin["name"] for network, pin in lineage["parent"].items()}
    if parents:
        parents["bundles"] = " ".join(pin["bundle"] for pin in lineage["parent"].values())
    return {key: str(value) for key, value in flattened(parts | {"parent": parents}).items()}


def code(pipeline: Pipeline, tracker: str) -> dict[str, str]:
    """The release, the fingerprints of the stages that made the bundle and, in a checkout, the commit."""
    version = {"release": metadata.version("trackpipe")}
    for stage in pipeline.graph.select([f"bundle@{tracker}"]):
        pinned = pipeline.graph.params(stage).items()
        version |= {key.removeprefix("code."): value for key, value in pinned if key.startswith("code.")}
    if ((source := Path(__file__).parents[2]) / ".git").exists():
        with suppress(UserError):
            version["commit"] = git.run(
                source, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"
            )
    return version


def environment() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in installation.dependencies()}
    return {"python": platform.python_version(), "system": platform.platform(), **packages}


def differences(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """By dotted key. A value that one lacks is None."""
    a, b = (flattened(_comparable(record)) for record in (first, second))
    return {key: (a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)}


def _comparable(record: dict[str, Any]) -> dict[str, Any]:
    trainings = {network: own[-1] for network, own in record.get("training", {}).items() if own}
    parents = {network: pin["name"] for network, pin in record.get("parent", {}).items()}
    gate = {"gate": f"{len(record['gate'])} sequences"} if "gate" in record else {}
    return record | {"training": trainings, "parent": parents} | gate
