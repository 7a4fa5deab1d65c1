"""Leaving sequences out of a dataset, on record in params.yaml."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pipelines import manifests, terminal
from pipelines.workspace import Workspace, params_file, sources
from pipelines.workspace.params import Dataset, Exclusion
from pipelines.workspace.saving import save
from tracking.datasets import layouts
from tracking.errors import UserError, refuse


def exclude(workspace: Workspace, name: str, sequences: list[str], reason: str, bad: bool) -> dict[str, str]:
    """Returns the sequences that are newly left out, with the reasons."""
    with workspace.locked():
        params = params_file.read(workspace)
        before, manifest = params.dataset(name), workspace.root / manifests.file(name)
        dataset = excluding(before, dict.fromkeys(sequences, reason))
        packed = {row["name"] for row in manifests.rows(manifest)} if manifest.exists() else set()
        if (unpacked := set(sequences) - packed - before.excluded) or bad:
            root = sources.readable(workspace, name, dataset)
            require_known(name, dataset, root, unpacked)
            dataset = excluding(dataset, with_errors(root, dataset) if bad else {})
        save(workspace, params.with_dataset(name, dataset.model_dump()))
    return {new.sequence: new.reason for new in dataset.exclude[len(before.exclude) :]}


def undo(workspace: Workspace, name: str, sequences: list[str]) -> None:
    with workspace.locked():
        params = params_file.read(workspace)
        dataset = params.dataset(name)
        refuse(
            f"These are not excluded from {name}. params.yaml lists those that are",
            [s for s in sequences if s not in dataset.excluded],
        )
        kept = [each.model_dump() for each in dataset.exclude if each.sequence not in sequences]
        save(workspace, params.with_dataset(name, dataset.model_dump() | {"exclude": kept}))


def excluding(dataset: Dataset, reasons: dict[str, str]) -> Dataset:
    new = [
        Exclusion(sequence=name, reason=why) for name, why in reasons.items() if name not in dataset.excluded
    ]
    return Dataset(**dataset.model_dump(exclude={"exclude"}), exclude=dataset.exclude + new)


def require_known(name: str, dataset: Dataset, root: Path, sequences: Collection[str]) -> None:
    """Or a typo would leave a sequence in."""
    entries = list(layouts.LAYOUTS[dataset.layout].entries(root, dataset.split_in(root))) if sequences else []
    unknown = set(sequences) - {entry.name for entry in entries}
    for entry in entries:
        if any(sequence.startswith(entry.name) for sequence in unknown):  # One of several targets.
            with suppress(UserError):
                unknown -= {sequence.name for sequence in entry.read()}
    refuse(f"{name} has no such sequences. `trackpipe data check` prints their names", sorted(unknown))


def with_errors(root: Path, dataset: Dataset) -> dict[str, str]:
    """Checks every frame. Gives each bad sequence's first error."""
    from tracking.datasets.check import check

    with terminal.progress("checking") as advance:
        report = check(root, dataset.layout, dataset.split_in(root), dataset.excluded, advance)
    reasons: dict[str, str] = {}
    for problem in report.problems:
        if problem.severity == "error" and problem.sequence:
            reasons.setdefault(problem.sequence, problem.message.replace(f"{root}/", ""))
    return reasons
