"""After the graph: push, tag, register and gate. Each is safe to repeat, and a receipt skips them all."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipelines import failures, terminal
from pipelines.agenda import Pipeline
from pipelines.graph import Graph
from pipelines.registry import BUNDLE, CANDIDATE, GIT_TAG, registered_name, snapshot
from pipelines.services import mlflow_store
from pipelines.services.processes import Stop
from pipelines.workspace import fingerprint
from tracking.config import flattened
from tracking.files import read_json, write_json

if TYPE_CHECKING:
    from pipelines.journal import Journal
    from pipelines.registry.versions import Registry, Version

_PUSH_PAUSES = (0, 15, 30)


@dataclass(frozen=True)
class Standing:
    version: str
    alias: str = ""
    reason: str = ""
    """Why the gate did or didn't promote it, if it has just decided."""

    def __str__(self) -> str:
        return f"{self.version} ({self.alias})" if self.alias else self.version


def register(pipeline: Pipeline, tracker: str, stop: Stop) -> Standing:
    """A bundle is registered once."""
    workspace, graph = pipeline.workspace, pipeline.graph
    name, bundle = registered_name(pipeline.params.project, tracker), graph.output_hash(f"bundle@{tracker}")
    scores = flattened(read_json(workspace.root / "metrics" / f"{tracker}.json"))
    receipt = mlflow_store.folder(workspace) / "receipts" / f"{name}.json"
    inputs = [bundle, scores, graph.output_hashes("split"), pipeline.params.gate.model_dump()]
    state = fingerprint.of_value([mlflow_store.team_uri(), graph.remote, inputs])
    if receipt.exists() and (done := read_json(receipt))["state"] == state:
        return Standing(f"{tracker}/{done['version']}")

    from pipelines.journal import Journal
    from pipelines.registry import gate
    from pipelines.registry.versions import Registry

    tag = f"trackpipe/{name}/{bundle[:12]}"
    snapshot.tag(workspace, tag)
    is_shared = not graph.remote or (_pushed(graph, tracker, stop) and snapshot.push_tag(workspace, tag))
    journal, registry = Journal(workspace, pipeline.params.project), Registry(workspace)
    version = _version(pipeline, journal, registry, tracker, {BUNDLE: bundle, GIT_TAG: tag})
    if registry.client.get_run(run_id := str(version.record.run_id)).info.lifecycle_stage != "active":
        registry.client.restore_run(run_id)  # A version outlives its run's deletion, and needs its files.
    journal.log(run_id, scores)
    decision = gate.judge(pipeline, registry, version, stop)
    if is_shared and not (decision and decision.awaits_a_person):
        write_json(receipt, {"state": state, "version": version.number})
    aliases = registry.find(str(version)).aliases
    return Standing(str(version), ", ".join(aliases), decision.reason if decision else "")


def _pushed(graph: Graph, tracker: str, stop: Stop) -> bool:
    """A remote that stays away doesn't keep a model from its registry."""
    terminal.err.print(f"{tracker}: pushing its data and artifacts to DVC's remote")
    for pause in _PUSH_PAUSES:
        time.sleep(pause)
        stop.check()
        try:
            graph.push([f"evaluate@{tracker}"])
            return True
        except Exception as error:  # Each kind of remote has its own.
            cause = failures.last_line(error)
    terminal.err.print(
        f"{tracker}: the push failed, so others can't reproduce it until a run's does. {cause}"
    )
    return False


def _version(
    pipeline: Pipeline, journal: Journal, registry: Registry, tracker: str, tags: dict[str, str]
) -> Version:
    from pipelines.registry import aliases, lineage, packaging

    client, name = registry.client, registered_name(registry.project, tracker)
    same = f"name = '{name}' and tags.{BUNDLE} = '{tags[BUNDLE]}'"
    aliases.create(client, name)
    if not (found := list(client.search_model_versions(same))):
        made = lineage.of(pipeline, tracker)
        run_id = packaging.record(pipeline, journal, tracker, made)
        source = f"{client.get_run(run_id).info.artifact_uri}/{BUNDLE}"
    with registry.aliases(tracker).locked():
        if not (found or (found := list(client.search_model_versions(same)))):
            found = [client.create_model_version(name, source, run_id, lineage.tags(made) | tags)]
        version = registry.find(f"{tracker}/{found[0].version}")
        if not version.outcome:
            client.set_registered_model_alias(name, CANDIDATE, str(version.number))
    return version
