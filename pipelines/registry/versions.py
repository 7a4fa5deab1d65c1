"""Finding registered versions, and what is stored with them."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from pipelines.registry import BUNDLE, CHAMPION, GIT_TAG, PARENTS, lineage, registered_name
from pipelines.registry.aliases import OUTCOME, Aliases
from pipelines.services import mlflow_store
from pipelines.workspace import Workspace, params_file
from tracking.errors import UserError
from tracking.files import read_json, replacing, require_format
from tracking.scoring.protocols import PROTOCOLS
from tracking.trackers import TRACKERS

_REFERENCE = re.compile(r"(?P<tracker>\w+)(?:/(?P<version>\d+)|@(?P<alias>[\w-]+))?")


@dataclass(frozen=True)
class Version:
    tracker: str
    number: int
    aliases: list[str]
    record: ModelVersion

    @property
    def is_recorded(self) -> bool:
        """Whether it has a lineage and a snapshot, which those from early releases lack."""
        return GIT_TAG in self.record.tags

    @property
    def outcome(self) -> str | None:
        return self.record.tags.get(OUTCOME)

    def __str__(self) -> str:
        return f"{self.tracker}/{self.number}"


class Registry:
    """One project's versions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.project = params_file.read(workspace).project
        self.client = mlflow_store.connect(workspace)
        self._aliases: dict[str, Aliases] = {}

    def versions(self, tracker: str) -> list[Version]:
        named = f"name = '{registered_name(self.project, tracker)}'"
        models = self.client.search_registered_models(named)
        aliases = {alias: int(number) for model in models for alias, number in model.aliases.items()}
        page = self.client.search_model_versions(named)
        records = list(page)
        while page.token:
            page = self.client.search_model_versions(named, page_token=page.token)
            records += page
        numbered = sorted((int(record.version), record) for record in records)
        return [Version(tracker, n, sorted(a for a in aliases if aliases[a] == n), r) for n, r in numbered]

    def find(self, reference: str) -> Version:
        """`fqtrack` is its champion; `fqtrack/3` and `fqtrack@candidate` name others."""
        match = _REFERENCE.fullmatch(reference)
        if not match or match["tracker"] not in TRACKERS:
            raise UserError(f"{reference!r} names no model. Write fqtrack, fqtrack/3 or fqtrack@candidate.")
        versions = self.versions(match["tracker"])
        for version in versions:
            if match["version"]:
                if version.number == int(match["version"]):
                    return version
            elif (match["alias"] or CHAMPION) in version.aliases:
                return version
        remedy = "`trackpipe models` lists the versions" if versions else "Train it with `trackpipe run`"
        raise UserError(f"The project {self.project} has no {reference}. {remedy}.")

    def scores(self, version: Version) -> dict[str, dict[str, float]]:
        """The protocols' headline scores, such as `auc`, each by the `role.dataset` that has it."""
        metrics = self.client.get_run(str(version.record.run_id)).data.metrics
        scores: dict[str, dict[str, float]] = {protocol.headline: {} for protocol in PROTOCOLS.values()}
        for key in sorted(metrics):
            held_out, _, name = key.rpartition(".")
            if name in scores:
                scores[name][held_out] = metrics[key]
        return scores

    def bundle(self, version: Version) -> Path:
        """The version's bundle, in a local cache."""
        run_id = str(version.record.run_id)
        cached = self._workspace.state / "bundles" / run_id / BUNDLE
        if not cached.exists():
            self.download(run_id, BUNDLE, cached)
        return cached

    def aliases(self, tracker: str) -> Aliases:
        return self._aliases.setdefault(tracker, Aliases(self.client, registered_name(self.project, tracker)))

    def experiment(self) -> str:
        return mlflow_store.experiment(self.client, self._workspace, self.project)

    def lineage(self, version: Version) -> dict[str, Any]:
        """Of a version from an earlier release, just what its tags and parameters say."""
        run_id = str(version.record.run_id)
        if not version.is_recorded:
            return {"params": self.client.get_run(run_id).data.params, **version.record.tags}
        made = self.read_json(run_id, lineage.FILE)
        require_format(made.pop("format"), lineage.FORMAT, f"The lineage of {version}")
        return made

    def read_json(self, run_id: str, artifact: str) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            return read_json(Path(self.client.download_artifacts(run_id, artifact, folder)))

    def download(self, run_id: str, artifact: str, target: Path) -> None:
        """A file or a folder of a run's, which appears whole."""
        with replacing(target) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as folder:
            Path(self.client.download_artifacts(run_id, artifact, folder)).rename(draft)

    def fetch_parent(self, target: Path) -> bool:
        """Gets the parent whose hash is the folder's name, from any version that was made from it."""
        for version in (version for tracker in TRACKERS for version in reversed(self.versions(tracker))):
            if target.name in version.record.tags.get("parent.bundles", ""):
                self.download(str(version.record.run_id), f"{PARENTS}/{target.name}", target)
                return True
        return False

    @staticmethod
    def tracker(name: str) -> str:
        if name not in TRACKERS:
            raise UserError(f"{name!r} is no tracker. Choose from {', '.join(TRACKERS)}.")
        return name
