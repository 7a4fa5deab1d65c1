"""Running trials: each is one variant with one seed, and all go through one flow."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pipelines import driver, forecast, terminal
from pipelines.ablations import sandbox
from pipelines.ablations.trial import Trial
from pipelines.agenda import Agenda, Pipeline
from pipelines.services.processes import listen
from pipelines.workspace import Workspace


@dataclass(frozen=True)
class Trials:
    home: Workspace
    pipelines: dict[Trial, Pipeline]
    agenda: Agenda

    def preview(self) -> list[str]:
        """The stages that may have to run."""
        if cost := forecast.cpu_cost(self._work()):
            terminal.err.print(cost)
        return [str(step) for step in self.agenda.remaining]

    def run(self, title: str, at_any_cost: bool) -> dict[Trial, Path]:
        """Returns the folder with each trial's outputs."""
        if not at_any_cost:
            forecast.refuse_if_costly(self._work())
        if self.agenda.due:
            driver.work(title, self.home, next(iter(self.pipelines)).params, self.agenda, listen())
        else:
            terminal.err.print("Nothing to run: every stage was made before.")
        return {trial: pipeline.workspace.root for trial, pipeline in self.pipelines.items()}

    def _work(self) -> float:
        steps = self.agenda.remaining
        return sum(forecast.multiply_adds(step.pipeline.params, [step.name]) for step in steps)


@contextmanager
def prepared(home: Workspace, trials: list[Trial]) -> Iterator[Trials]:
    """Restores all that was made before. The trials' folders last as long as the block."""
    for trial in trials:
        forecast.require_training_data(trial.params)
    with home.locked():
        driver.open_log(home)
        with sandbox.opened(home, trials) as pipelines:
            steps = [step for trial, pipeline in pipelines.items() for step in pipeline.steps(trial.targets)]
            yield Trials(home, pipelines, Agenda(steps))
