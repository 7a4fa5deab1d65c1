"""Looking up the model that a training is to start from."""

from pathlib import Path

from pipelines.registry import CHAMPION, is_reference
from pipelines.registry.versions import Registry
from pipelines.workspace import Workspace, parent_files
from pipelines.workspace.params import Params
from pipelines.workspace.parent_files import Pin
from tracking import bundle
from tracking.config import flattened
from tracking.errors import UserError, refuse


def chosen(workspace: Workspace, params: Params, tracker: str, network: str) -> Pin:
    asked = params.tracker(tracker).finetune.parent
    name, folder = _found(workspace, tracker, asked)
    if folder:
        _require_fit(name, folder, params, tracker, network)
    if not folder or not bundle.weights_file(folder, network).exists():
        return {"asked": asked, "name": None, "bundle": None}
    return {"asked": asked, "name": name, "bundle": parent_files.keep(workspace, folder)}


def _found(workspace: Workspace, tracker: str, asked: str) -> tuple[str, Path | None]:
    folder = workspace.root / Path(asked).expanduser()
    if asked != CHAMPION and not is_reference(asked, folder):
        return asked, folder
    registry = Registry(workspace)
    if asked == CHAMPION and not any(CHAMPION in version.aliases for version in registry.versions(tracker)):
        return asked, None
    version = registry.find(tracker if asked == CHAMPION else asked)
    return str(version), registry.bundle(version)


def _require_fit(name: str, folder: Path, params: Params, tracker: str, network: str) -> None:
    kind, settings = bundle.read(folder)
    if kind != tracker:
        raise UserError(
            f"{tracker} can't start from {name}, which is a {kind}. Set {tracker}.finetune.parent."
        )
    prefix = "model." if network == "tracker" else f"{network}.model."
    theirs, ours = (flattened(own.bundled()) for own in (settings, params.tracker(tracker)))
    refuse(
        f"{tracker} can't start from {name}, whose network differs. Set these, or train anew with a preset",
        [
            f"{tracker}.{key}={value}"
            for key, value in theirs.items()
            if key.startswith(prefix) and value != ours[key]
        ],
    )
