"""Adding a dataset to params.yaml, and taking it out again."""

import shutil
from pathlib import Path
from typing import Any

from pipelines.shards import pointer_file
from pipelines.workspace import Workspace, params_file, pins
from pipelines.workspace.params import AllParams, Dataset
from tracking.datasets import layouts
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError


def add(workspace: Workspace, name: str, source: Path, **settings: Any) -> tuple[Dataset, list[Sequence]]:
    """Reads the labels, to refuse bad ones now. The footage is read by the next run.

    Adding the same source under the same name again changes its settings.
    """
    source = source.resolve()
    if (workspace.root / "data").is_relative_to(source):
        raise UserError(f"{source} holds the workspace's files. Use a folder of its own, such as data/clips.")
    place = source.relative_to(workspace.root) if source.is_relative_to(workspace.root) else source
    entry = {"source": str(place), "layout": layouts.recognise(source), **settings}
    with workspace.locked():
        values = params_file.read(workspace).model_dump()
        for other, known in values["datasets"].items():
            if other.lower() == name.lower() and (other, known["source"]) != (name, entry["source"]):
                raise UserError(f"{other} is {known['source']} already. Remove it, or choose another name.")
        values["datasets"][name] = entry
        params = AllParams.parse(values, "the new dataset")
        dataset = params.datasets[name]
        sequences = layouts.read(source, dataset.layout, dataset.split)
        params_file.write(workspace, params)
        pins.refresh(workspace, params)
    return dataset, sequences


def remove(workspace: Workspace, name: str) -> None:
    """Leaves the source alone. The shards stay in DVC's cache until `dvc gc`."""
    with workspace.locked():
        params = params_file.read(workspace)
        if params.datasets.pop(name, None) is None:
            raise UserError(f"There is no dataset called {name!r}. `trackpipe data list` shows them.")
        params_file.write(workspace, params)
        pins.refresh(workspace, params)
        pointer = pointer_file(workspace.root, name)
        shutil.rmtree(pointer.with_suffix(""), ignore_errors=True)
        for file in (pointer, workspace.root / "data" / "manifests" / f"{name}.json"):
            file.unlink(missing_ok=True)
