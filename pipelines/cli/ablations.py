"""Commands that train and score variants. They change neither params.yaml nor the registry."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from pipelines import terminal
from pipelines.cli.options import Json, TrackerName, Yes
from pipelines.workspace import Workspace
from tracking import trackers

Seeds = Annotated[int, Option(min=1, metavar="N", help="Train with so many seeds, from the workspace's up.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting for every row.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would run.")]
_PRESET = Option(metavar="demo|small|paper", help="Start from this preset's settings.")


def ablate(
    tracker: TrackerName,
    texts: Annotated[
        list[str],
        Option("--variant", metavar="'NAME: KEY=VALUE ...'", help="A row of the table. May be repeated."),
    ],
    seeds: Seeds = 3,
    preset: Annotated[str | None, _PRESET] = None,
    settings: Settings = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Compare variants of a tracker over several seeds.

    The first row, base, has the workspace's settings. Stages that were made before are reused. It changes
    neither params.yaml nor the registry.

    \b
    Example: trackpipe ablate fqtrack --variant 'no-ema: fqtrack.model.ema=false'
    """
    from pipelines import forecast
    from pipelines.ablations import tables, trials, variants
    from pipelines.ablations.comparison import Comparison
    from pipelines.workspace import params_file

    workspace = Workspace.find()
    # From a champion that was trained with a part, a variant without it would prove nothing.
    afresh = [] if preset == "finetune" else [f"{name}.finetune.parent=null" for name in trackers.TRACKERS]
    base = params_file.read(workspace, preset, [*afresh, *_for_one(tracker, settings)])
    forecast.require_training_data(base)
    comparison = Comparison(variants.parse(base, texts), seeds)
    terminal.err.print(*forecast.mixtures(base), sep="\n")
    with trials.prepared(workspace, comparison.trials) as ready:
        if dry_run:
            _print_stages(ready.preview(), as_json)
            return
        results = comparison.tables(ready.run(f"ablate@{tracker}", yes))
    if as_json:
        terminal.print_json({"tracker": tracker, "tables": [asdict(table) for table in results]})
    else:
        tables.print_comparison(results, seeds)


def paper(
    tracker: TrackerName,
    seeds: Seeds = 1,
    preset: Annotated[str, _PRESET] = "paper",
    settings: Settings = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Reproduce the tables of a tracker's paper.

    It trains and scores each row whose benchmark is among the test datasets, and shows it beside the
    published figure. It changes neither params.yaml nor the registry.

    \b
    Example: trackpipe paper fqtrack --dry-run
    """
    from pipelines.ablations import tables, trials
    from pipelines.ablations.departures import departures
    from pipelines.ablations.reproduction import Reproduction
    from tracking.published import Paper

    workspace = Workspace.find()
    reproduction = Reproduction(workspace, Paper.of(tracker), preset, _for_one(tracker, settings), seeds)
    cells, notes, stages = reproduction.cells({}), departures(reproduction.params, preset), []
    if reproduction.trials:
        with trials.prepared(workspace, reproduction.trials) as ready:
            if dry_run:
                stages = ready.preview()
            else:
                cells = reproduction.cells(ready.run(f"paper@{tracker}", yes))
    if as_json:
        result = {"tracker": tracker, "departures": notes, "cells": [asdict(cell) for cell in cells]}
        terminal.print_json(result | {"stages": stages} if dry_run else result)
        return
    if dry_run:
        _print_stages(stages, as_json=False)
    tables.print_reproduction(cells, notes, seeds)


def _for_one(tracker: str, settings: list[str] | None) -> list[str]:
    trackers.module(tracker, "config")  # Refuses an unknown one.
    return [*(settings or []), f"trackers={tracker}"]


def _print_stages(stages: list[str], as_json: bool) -> None:
    lines = [f"{stage}: would run" for stage in stages] or ["Nothing to run."]
    terminal.print_result(as_json, {"stages": stages}, *lines)
