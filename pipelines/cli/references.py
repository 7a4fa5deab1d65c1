"""From a `REF` on the command line to a bundle."""

from pathlib import Path
from typing import NamedTuple

from pipelines import terminal
from pipelines.registry import is_reference
from pipelines.workspace import Workspace
from tracking.errors import UserError
from tracking.trackers import TRACKERS


class Found(NamedTuple):
    folder: Path
    version: str | None = None
    """This and the scores are the registry's, so a folder has neither."""
    scores: dict[str, dict[str, float]] | None = None


def find(reference: str) -> Found:
    folder = Path(reference)
    if not is_reference(reference, folder):
        if not folder.is_dir():
            raise UserError(
                f"{reference} is neither a bundle's folder nor one of {', '.join(TRACKERS)}. "
                "Check the path, or choose a version from `trackpipe models`."
            )
        return Found(folder)
    workspace = Workspace.find()
    from pipelines.registry.versions import Registry

    registry = Registry(workspace)
    version = registry.find(reference)
    terminal.err.print(f"Using {version}.")
    return Found(registry.bundle(version), str(version), registry.scores(version))
