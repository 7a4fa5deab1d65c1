"""Registering what a run made. Every step is safe to repeat, and a receipt skips a finished registration."""

from __future__ import annotations

import subprocess
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.graph import Graph
from pipelines.registry import BUNDLE, CANDIDATE, CHAMPION, registered_name
from pipelines.services import mlflow_store
from pipelines.workspace import Workspace, fingerprint
from pipelines.workspace.params import Params
from tracking.config import flattened
from tracking.files import read_json, write_json
from tracking.training import curves

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

    from pipelines.journal import Journal


def register(workspace: Workspace, params: Params, graph: Graph, tracker: str) -> str:
    """A bundle is registered once. The first becomes the champion, and any other the candidate."""
    name = registered_name(params.project, tracker)
    [bundle] = graph.output_hashes(f"bundle@{tracker}").values()
    scores = flattened(read_json(workspace.root / "metrics" / f"{tracker}.json"))
    receipt = mlflow_store.folder(workspace) / "receipts" / f"{name}.json"
    state = fingerprint.of_value([mlflow_store.team_uri(), bundle, scores])
    if receipt.exists() and (done := read_json(receipt))["state"] == state:
        return f"{tracker}/{done['version']}"

    from pipelines.journal import Journal

    journal = Journal(workspace, params.project)
    client = journal.client
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name)
    same = client.search_model_versions(f"name = '{name}' and tags.{BUNDLE} = '{bundle}'")
    version = same[0] if same else _new_version(workspace, params, graph, journal, tracker, bundle)
    journal.log(str(version.run_id), scores)
    champion = client.get_registered_model(name).aliases.get(CHAMPION)
    alias = CHAMPION if champion is None or str(champion) == str(version.version) else CANDIDATE
    client.set_registered_model_alias(name, alias, version.version)
    write_json(receipt, {"state": state, "version": int(version.version)})
    return f"{tracker}/{version.version} ({alias})"


def _new_version(
    workspace: Workspace, params: Params, graph: Graph, journal: Journal, tracker: str, bundle: str
) -> ModelVersion:
    client, root = journal.client, workspace.root
    lineage = {BUNDLE: bundle, **_code_version(graph, tracker)}
    for dataset in params.datasets:
        [lineage[f"dataset.{dataset}"]] = graph.output_hashes(f"ingest@{dataset}").values()
    settings = params.model_dump(include={"seed", "datasets", "store", "split", tracker})
    with journal.run(f"model@{tracker}", settings) as run_id:
        for key, value in lineage.items():
            client.set_tag(run_id, key, value)
        for network in params.networks(tracker):
            for point in curves.read(root / "curves" / tracker / f"{network}.csv"):
                step = int(point.pop("step"))
                journal.log(run_id, {f"{network}/{key}": value for key, value in point.items()}, step)
        client.log_artifacts(run_id, str(root / "bundles" / tracker), BUNDLE)
        for file in ("params.yaml", "dvc.lock"):
            client.log_artifact(run_id, str(root / file))
    source = f"{client.get_run(run_id).info.artifact_uri}/{BUNDLE}"
    return client.create_model_version(registered_name(params.project, tracker), source, run_id, lineage)


def _code_version(graph: Graph, tracker: str) -> dict[str, str]:
    """The release, the fingerprints of the stages that made the bundle and, in a checkout, the commit."""
    version = {"code.release": metadata.version("trackpipe")}
    for stage in graph.select([f"bundle@{tracker}"]):
        version |= {key: value for key, value in graph.params(stage).items() if key.startswith("code.")}
    source = Path(__file__).parents[2]
    if (source / ".git").exists():
        describe = ["git", "-C", str(source), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        version["code.commit"] = subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    return version
