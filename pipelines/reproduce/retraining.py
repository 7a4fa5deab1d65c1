"""Running a version's stages from its splits onwards."""

import uuid
from dataclasses import replace

from pipelines import driver, stages, terminal
from pipelines.agenda import Agenda, Pipeline
from pipelines.graph import Graph, Inputs, open_repo
from pipelines.registry import SNAPSHOT, lineage
from pipelines.registry.versions import Registry
from pipelines.reproduce.comparison import Outcome, compared
from pipelines.reproduce.inputs import fetch_data, settle
from pipelines.services.processes import listen
from pipelines.shards import Shards
from pipelines.workspace import Workspace, params_file
from tracking.errors import UserError

_DATA = ("fetch", "ingest", "split")


class _Afresh(Graph):
    """The data is given. Nothing else is restored, and its inputs match no checkpoint's."""

    _salt = uuid.uuid4().hex

    def changes(self, name: str) -> list[str]:
        return [] if stages.kind(name) in _DATA else ["it is being reproduced"]

    def restore(self, name: str) -> bool:
        return False

    def inputs(self, name: str) -> Inputs:
        inputs = super().inputs(name)
        return replace(inputs, params=inputs.params | {"reproduction": self._salt})


class _Pinned(Pipeline):
    def repin(self, stage: str) -> bool:
        return False


def reproduce(home: Workspace, reference: str) -> Outcome:
    registry = Registry(home)
    version = registry.find(reference)
    if not version.is_recorded:
        raise UserError(
            f"{version} is from a release that didn't record enough to train it again. "
            "Choose a later version from `trackpipe models`."
        )
    made, tracker = registry.lineage(version), version.tracker
    if not made["deterministic"] and not any(
        key.startswith("val.") for key in registry.scores(version)["auc"]
    ):
        raise UserError(
            f"{version} wasn't trained deterministically, and has no validation score to compare. "
            "Choose another version, or train one with validation video."
        )
    with home.locked(), open_repo(home.root) as own:
        driver.open_log(home)
        workspace, shards = (
            Workspace(home.scratch / "again"),
            Shards.of(own, home, params_file.read(home).storage),
        )
        registry.download(str(version.record.run_id), SNAPSHOT, workspace.root)
        params = settle(workspace, home, made, tracker)
        fetch_data(own, workspace, shards, version)
        config = {"core": {"no_scm": True, "site_cache_dir": str(workspace.root / ".dvc" / "site")}}
        with open_repo(workspace.root, config) as repo:
            pipeline = _Pinned(workspace, params, _Afresh(repo, workspace.root, shards))
            now = {"code": lineage.code(pipeline, tracker), "environment": lineage.environment()}
            changes = lineage.differences({key: made[key] for key in now}, now)
            if any(key.startswith("code.") and key != "code.commit" for key in changes):
                then = made["code"].get("commit") or f"release {made['code']['release']}"
                terminal.err.print(
                    f"{version} was made by other code, so it may differ. For that, install {then}."
                )
            target = f"{'bundle' if made['deterministic'] else 'evaluate'}@{tracker}"
            agenda = Agenda(pipeline.steps([target]))
            driver.work(f"reproduce {version}", home, params, agenda, listen())
        return compared(registry, version, made, workspace.root, changes)
