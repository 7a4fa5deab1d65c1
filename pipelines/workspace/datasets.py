"""Adding a dataset to params.yaml, and taking it out again."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from pipelines import downloads, manifests
from pipelines.downloads import catalogue
from pipelines.shards import pointer_file
from pipelines.workspace import Workspace, exclusions, params_file, sources
from pipelines.workspace.params import Dataset, Params
from pipelines.workspace.saving import save
from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.files import write_json


class Added(NamedTuple):
    dataset: Dataset
    counts: tuple[int, int] | None
    """Its sequences and frames; None if the next run is to download it."""


def add(
    workspace: Workspace,
    name: str,
    given: str | Path,
    *,
    exclude: Collection[str] = (),
    skip_bad: bool = False,
    refetch: bool = False,
    **settings: Any,
) -> Added:
    """Reads the labels, to refuse bad ones now. The footage is read by the next run.

    Adding the same source under the same name again changes its settings, and keeps its exclusions.
    """
    source = _as_recorded(workspace, sources.understood(str(given)))
    entry = {"source": source, "layout": None, "split": None, **settings}
    if source.startswith(downloads.KNOWN):
        entry["layout"] = catalogue.require_open(source.removeprefix(downloads.KNOWN)).layout
    is_download = downloads.is_fetched(source) and not downloads.local_path(source)
    if is_download and entry["layout"] in layouts.LAYOUTS:
        entry["split"] = entry["split"] or layouts.usual_split(entry["layout"], entry["role"])
    with workspace.locked():
        params = params_file.read(workspace)
        entry["exclude"] = _earlier_exclusions(params, name, source)
        # Any layout will do to refuse a wrong name or setting before a long download.
        unrecognised = {} if entry["layout"] else {"layout": "clips", "split": None}
        dataset, counts = params.with_dataset(name, entry | unrecognised).datasets[name], None
        if refetch:
            sources.forget(workspace, name, dataset)
        if unrecognised or not is_download or skip_bad or exclude:
            root = sources.readable(workspace, name, dataset)
            entry["layout"] = entry["layout"] or layouts.recognise(root)
            entry["split"] = entry["split"] or layouts.default_split(root, entry["layout"], entry["role"])
            dataset = params.with_dataset(name, entry).datasets[name]
            exclusions.require_known(name, dataset, root, exclude)
            dataset = exclusions.excluding(dataset, dict.fromkeys(exclude, ""))
            dataset = exclusions.excluding(dataset, exclusions.with_errors(root, dataset) if skip_bad else {})
            counts = counted(root, dataset)
        save(workspace, params.with_dataset(name, dataset.model_dump()), rescan=[name])
        write_json(counts_file(workspace, name), counts)
    return Added(dataset, counts)


def remove(workspace: Workspace, name: str) -> Path | None:
    """Leaves the source alone, and returns the folder of its download, which stays too.

    The shards stay in DVC's cache until `dvc gc`.
    """
    with workspace.locked():
        params = params_file.read(workspace)
        dataset = params.dataset(name)
        pointer = pointer_file(workspace.root, name)
        shutil.rmtree(pointer.with_suffix(""), ignore_errors=True)
        for file in (pointer, workspace.root / manifests.file(name), counts_file(workspace, name)):
            file.unlink(missing_ok=True)
        if is_fetched := downloads.is_fetched(dataset.source):
            (workspace.root / sources.checksums_file(name)).unlink(missing_ok=True)
        del params.datasets[name]
        save(workspace, params)  # Last, so that a removal that was cut short can be repeated.
    if not is_fetched:
        return None
    folder = sources.download_folder(workspace, dataset.source, dataset.split)
    return folder if folder.exists() else None


def counts_file(workspace: Workspace, name: str) -> Path:
    """Holds what `add` counted, to show until the dataset is packed."""
    return workspace.state / "counts" / f"{name}.json"


def _as_recorded(workspace: Workspace, source: str) -> str:
    """A path inside the workspace is kept relative to it, so that the two can move together."""
    if "://" in source or source.startswith(downloads.KNOWN):
        return source
    path = Path(downloads.local_path(source) or source)
    if (workspace.root / "data").is_relative_to(path):
        raise UserError(f"{path} holds the workspace's files. Use a folder of its own, such as data/clips.")
    for own in ("data/checksums", "data/shards", "data/manifests", "data/splits", ".trackpipe/tmp"):
        if path.is_relative_to(workspace.root / own):
            raise UserError(f"trackpipe writes and deletes in {own}. Move {path.name} elsewhere.")
    if not path.is_relative_to(workspace.root):
        return source
    return source.removesuffix(str(path)) + str(path.relative_to(workspace.root))


def _earlier_exclusions(params: Params, name: str, source: str) -> list[dict[str, str]]:
    for other, dataset in params.datasets.items():
        if other.lower() == name.lower():
            if (other, dataset.source) != (name, source):
                raise UserError(f"{other} is {dataset.source} already. Remove it, or choose another name.")
            return dataset.model_dump()["exclude"]
    return []


def counted(root: Path, dataset: Dataset) -> tuple[int, int]:
    surveyed = layouts.survey(root, dataset.layout, dataset.split, dataset.excluded)
    lengths = [len(sequence.boxes) for _, sequences in surveyed for sequence in sequences]
    return len(lengths), sum(lengths)
