"""`trackpipe paper`: the rows of a paper's tables, as far as the workspace has their datasets."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipelines.ablations.trial import Roster, Trial
from pipelines.workspace import Workspace, params_file
from pipelines.workspace.params import Params
from tracking.datasets.layouts import LAYOUTS
from tracking.files import read_json
from tracking.published import Paper, Row
from tracking.scoring.intervals import Estimate, estimate

NO_READER, NO_DATASET = "not in this release", "no test dataset"


@dataclass(frozen=True)
class Cell:
    """A row of a table, on one benchmark."""

    table: str
    row: str
    benchmark: str
    published: dict[str, float]
    inference: str
    """The name of the benchmark's inference settings."""
    dataset: str | None
    missing: str | None
    """Why it can't be scored here."""
    ours: dict[str, Estimate] | None = None
    sequences: int | None = None
    of_sequences: int | None = None


class Reproduction:
    def __init__(self, home: Workspace, paper: Paper, preset: str, settings: list[str], seeds: int) -> None:
        """`settings` name one tracker."""
        self.params = params_file.read(home, preset, settings)
        self._paper, roster = paper, Roster(seeds)
        self._cells: list[tuple[Cell, list[Trial]]] = []
        for table, rows in paper.tables.items():
            for name, row in rows.items():
                schedule = row.schedule if preset == "paper" else []
                params = params_file.read(home, preset, [*schedule, *settings, *row.switches])
                for benchmark in row.figures:
                    cell, trials = self._cell(table, name, row, benchmark), []
                    if cell.dataset and not cell.missing:
                        trials = roster.enrol(name, _only(row.alone, params))
                        for trial in trials:
                            trial.tunings[cell.dataset] = paper.tunings[cell.inference]
                    self._cells.append((cell, trials))
        self.trials = roster.trials

    def cells(self, folders: dict[Trial, Path]) -> list[Cell]:
        """Those whose trials have run are filled in."""
        return [_filled(cell, [folders[t] for t in trials if t in folders]) for cell, trials in self._cells]

    def _cell(self, table: str, name: str, row: Row, benchmark: str) -> Cell:
        wanted = self._paper.benchmarks[benchmark]
        fitting = (
            key for key, d in self.params.datasets.items() if (d.role, d.layout) == ("test", wanted.layout)
        )
        dataset, missing = next(fitting, None), None
        if wanted.layout not in LAYOUTS or not LAYOUTS[wanted.layout].protocol:
            missing = NO_READER
        elif not dataset:
            missing = NO_DATASET
        elif row.alone and row.alone not in self.params.shares():
            missing = f"no {row.alone} to train on"
        return Cell(table, name, benchmark, row.figures[benchmark], wanted.tuning, dataset, missing)


def _only(alone: str | None, params: Params) -> Params:
    """Without the other datasets, no mixture can fall back on them, and no checkpoint is chosen by them."""
    kept = {name: d for name, d in params.datasets.items() if alone in (None, name) or d.role == "test"}
    return params.model_copy(update={"datasets": kept})


def _filled(cell: Cell, folders: list[Path]) -> Cell:
    if not folders:
        return cell
    seeds = [read_json(folder / "scores" / f"{cell.dataset}.json") for folder in folders]
    # The paper used the same sequences, so only the seeds make a comparison with it uncertain.
    ours = {name: estimate(np.array([[scores[name]] for scores in seeds])) for name in cell.published}
    return replace(
        cell, ours=ours, sequences=seeds[0]["sequences"], of_sequences=seeds[0].get("of_sequences")
    )
