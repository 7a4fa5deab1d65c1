"""The workspace's copies of the bundles that its trainings start from, each named by its hash."""

import hashlib
import shutil
from pathlib import Path
from typing import TypedDict

from pipelines.workspace import Workspace, fingerprint, pins
from tracking.errors import UserError
from tracking.files import replacing


class Pin(TypedDict):
    asked: str
    name: str | None
    bundle: str | None
    """None if there was no champion, or it lacks the network."""


def pin(workspace: Workspace, tracker: str, network: str) -> Pin | None:
    return pins.read(workspace)["parents"][tracker].get(network)


def of_networks(workspace: Workspace, tracker: str, networks: list[str]) -> dict[str, Pin]:
    """The pins of those that have a parent."""
    pinned = pins.read(workspace)["parents"][tracker]
    return {network: own for network in networks if (own := pinned.get(network)) and own["bundle"]}


def home(workspace: Workspace) -> Path:
    return workspace.state / "parents"


def keep(workspace: Workspace, bundle: Path) -> str:
    """Returns its hash."""
    files = sorted([*bundle.glob("*.safetensors"), *bundle.glob("*.json")])
    name = fingerprint.of_value({file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files})
    if not (home(workspace) / name).exists():
        with replacing(home(workspace) / name) as draft:
            draft.mkdir()
            for file in files:
                shutil.copyfile(file, draft / file.name)
    return name


def folder(workspace: Workspace, parent: Pin) -> Path:
    """A clone has the pin but not the copy, which the registry keeps with each version made from it."""
    kept = home(workspace) / str(parent["bundle"])
    if not kept.exists():
        from pipelines.registry.versions import Registry

        if not Registry(workspace).fetch_parent(kept):
            raise UserError(
                f"The parent {parent['name']} is neither here nor in this MLflow's registry. "
                "Set MLFLOW_TRACKING_URI to the one that has it, or change finetune.parent."
            )
    return kept
