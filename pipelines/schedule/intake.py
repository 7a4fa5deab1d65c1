"""Which of a team's clips a scheduled run takes. It leaves out those that aren't ready, and bad ones."""

import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypedDict

from pipelines import downloads, terminal
from pipelines.workspace import Workspace, exclusions, fingerprint, params_file, scans, sources
from pipelines.workspace.params import Dataset, Intake, Params
from tracking.datasets.layout import Incomplete
from tracking.datasets.layouts import LAYOUTS
from tracking.errors import UserError, refuse
from tracking.files import read_json, write_json

TRIES = 3


class _Sorted(TypedDict):
    state: str | None
    """Of the source and the settings. None if a file was too young, since time alone changes that."""
    sound: list[str]
    """The identities of the clips that have been decoded without a fault."""
    waiting: dict[str, str]
    bad: dict[str, str]


def around(workspace: Workspace, run: Callable[[], None]) -> None:
    """A clip that lands after the sorting can fail the run, which then starts again."""
    params = params_file.read(workspace)
    for left in reversed(range(TRIES)):
        before = _states(workspace, params)
        if unready := _leave_out(workspace, params, before):
            terminal.err.print(f"Nothing to run: no clip of {', '.join(unready)} is ready yet.")
            return
        try:
            run()
            return
        except UserError:
            if not left or _states(workspace, params) == before:
                raise
            terminal.err.print("Clips arrived during the run, which failed. It starts again.")


def _folders(workspace: Workspace, params: Params) -> dict[str, Path]:
    located = {name: sources.located(d.source, workspace.root) for name, d in params.datasets.items()}
    return {
        name: sources.in_place(source)
        for name, source in located.items()
        if LAYOUTS[params.datasets[name].layout].own
        and not (downloads.is_fetched(source) or sources.is_gone(source))
    }


def _states(workspace: Workspace, params: Params) -> dict[str, str]:
    return {
        name: fingerprint.of_value(
            [scans.scan(root), params.datasets[name].model_dump(), params.intake.model_dump()]
        )
        for name, root in _folders(workspace, params).items()
    }


def _leave_out(workspace: Workspace, params: Params, states: dict[str, str]) -> list[str]:
    """As exclusions in the checkout's params.yaml. Returns the datasets of which nothing is left."""
    unready = []
    for name, root in _folders(workspace, params).items():
        dataset, file = params.datasets[name], workspace.state / "intake" / f"{name}.json"
        found = read_json(file) if file.exists() else {"state": None, "sound": []}
        if found["state"] != states[name] or found["bad"]:  # A server's fault may have passed.
            is_from_git = isinstance(root, Path) and root.is_relative_to(workspace.root)
            rules = params.intake.model_copy(update={"settle_minutes": 0} if is_from_git else {})
            found = sort(name, root, dataset, rules, states[name], set(found["sound"]))
            write_json(file, found)
        for title, reasons in {"Waiting for": found["waiting"], "Set aside": found["bad"]}.items():
            for sequence, reason in reasons.items():
                terminal.err.print(f"{title} {name}/{sequence}: {reason}")
        dataset = exclusions.excluding(dataset, found["waiting"] | found["bad"])
        params = params.with_dataset(name, dataset.model_dump())
        unready += [] if found["sound"] else [name]
    params_file.write(workspace, params)
    return unready


def sort(name: str, root: Path, dataset: Dataset, rules: Intake, state: str, sound: set[str]) -> _Sorted:
    """Decodes only the clips that are not known to be `sound`."""
    young = _names(scans.written_since(root, time.time() - 60 * rules.settle_minutes))
    entries = LAYOUTS[dataset.layout].entries(root, dataset.split_in(root))
    waiting, identities, clip_of, states = {}, {}, dict[str, str](), scans.States()
    for entry in (entry for entry in entries if entry.name not in dataset.excluded):
        identities[entry.name] = ""
        try:
            identities[entry.name] = states.identity(sequences := entry.read())
            clip_of |= {sequence.name: entry.name for sequence in sequences}
        except Incomplete as error:
            waiting[entry.name] = str(error).replace(f"{root}/", "")
        except UserError, OSError:
            pass  # The check names it.
        if entry.name in young and identities[entry.name] not in sound:
            waiting[entry.name] = "It may still be uploading."
    known = {clip: "" for clip, identity in identities.items() if identity in sound}
    bad = exclusions.with_errors(root, exclusions.excluding(dataset, waiting | known))
    faulty = {clip_of.get(sequence, sequence) for sequence in bad}
    if len(faulty) > rules.bad_share * len(identities):
        refuse(
            f"Over {rules.bad_share:.0%} of {name} is bad (intake.bad_share). Mend or remove these",
            list(bad.values()),
        )
    passed = [identity for clip, identity in identities.items() if clip not in waiting and clip not in faulty]
    return {"state": None if young else state, "sound": passed, "waiting": waiting, "bad": bad}


def _names(files: list[str]) -> set[str]:
    """Every name that a clip with one of these files could have."""
    paths = list(map(PurePosixPath, files))
    return {str(name) for path in paths for name in (path, path.with_suffix(""), *path.parents)}
