"""One execution of a stage: what it is given, and how its outputs appear."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pipelines.services.processes import Stop
from pipelines.shards import Shards
from pipelines.terminal import Advance
from pipelines.workspace import Workspace
from pipelines.workspace.params import Params
from tracking.files import replacing


@dataclass(frozen=True)
class Job:
    name: str
    workspace: Workspace
    params: Params
    shards: Shards
    digest: str
    """A hash of the stage's inputs."""
    drafts: Path
    stop: Stop
    advance: Advance = lambda _done, _total: None
    log: Callable[[dict[str, float], int], None] = lambda _metrics, _step: None
    """Takes metrics and their step."""
    attach: Callable[[Path], None] = lambda _folder: None
    """Keeps a folder with the stage's MLflow run."""

    @property
    def key(self) -> str:
        """The dataset or the tracker."""
        return self.name.partition("@")[2]

    def input(self, path: str) -> Path:
        return self.workspace.root / path

    def output(self, path: str) -> Path:
        """Where to write an output. It gets its real name when the whole stage has succeeded."""
        draft = self.drafts / path
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft


def publish(workspace: Workspace, drafts: Path, outputs: list[str]) -> None:
    """Renames, and never writes in place: an old output is a hard link into DVC's cache."""
    for path in outputs:
        with replacing(workspace.root / path, workspace.scratch) as new:
            shutil.move(drafts / path, new)
