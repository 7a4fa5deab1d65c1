"""Executing one stage. The flow and `dvc repro` both come through here."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from pipelines import failures, stages, terminal
from pipelines.agenda import Step
from pipelines.compute import checkpoints
from pipelines.compute.background import wait_for
from pipelines.graph import Inputs
from pipelines.job import Job, publish
from pipelines.journal import Journal
from pipelines.services.processes import Interrupted, Stop
from tracking.errors import UserError


class StageFailed(UserError):
    pass


@dataclass(frozen=True)
class Executor:
    journal: Journal
    stop: Stop

    def prepare(self, step: Step, parent_run: str | None = None) -> Execution:
        """Call it on the graph's thread. That also keeps threads from importing at the same time."""
        pipeline, inputs = step.pipeline, step.pipeline.graph.inputs(step.name)
        shared = pipeline.workspace, pipeline.params, pipeline.graph.shards
        job = Job(step.name, *shared, inputs.digest, pipeline.workspace.scratch / step.name, self.stop)
        return Execution(self.journal, step, stages.function(step.name), job, inputs, parent_run)


@dataclass(frozen=True)
class Execution:
    journal: Journal
    step: Step
    function: Callable[[Job], None]
    job: Job
    inputs: Inputs
    parent_run: str | None

    @property
    def _trains(self) -> bool:
        return bool(self.job.params.trainings(self.job.name))

    def work(self) -> None:
        """Makes the drafts of the outputs. Any thread may call it."""
        step, stop, began = self.step, self.job.stop, time.monotonic()
        terminal.err.print(f"{step}: started")
        self.job.drafts.mkdir()
        resumes = self.inputs.digest if self._trains else None
        with (
            self.journal.run(str(step), self.inputs.params, self.parent_run, resumes) as run_id,
            terminal.progress(str(step)) as advance,
        ):
            log, attach = partial(self.journal.log, run_id), partial(self.journal.attach, run_id)
            try:
                wait_for(
                    partial(self.function, replace(self.job, advance=advance, log=log, attach=attach)), stop
                )
            except Interrupted, StageFailed:
                raise
            except Exception as error:
                logging.getLogger(__name__).exception("%s failed", step)
                stop.request(
                    StageFailed(f"{step} failed. {failures.of_user(error) or failures.unforeseen(error)}")
                )
            stop.check()
        terminal.err.print(f"{step}: done in {terminal.duration(time.monotonic() - began)}")

    def finish(self) -> None:
        """Publishes the outputs. Call it on the graph's thread."""
        graph, name = self.step.pipeline.graph, self.step.name
        if graph.inputs(name) != self.inputs:
            raise UserError(f"The inputs of {self.step} changed while it ran, so it was dropped. Run again.")
        publish(self.job.workspace, self.job.drafts, graph.outputs(name))
        if stages.kind(name) == "ingest":
            graph.link_shards(self.job.key)

    def tidy(self) -> None:
        """Once the outputs are committed."""
        if self._trains:
            checkpoints.discard(self.job)
