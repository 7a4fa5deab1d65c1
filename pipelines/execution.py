"""Executing one stage. The flow and `dvc repro` both come through here."""

import logging
import textwrap
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from pipelines import stages, terminal
from pipelines.graph import Graph, Inputs
from pipelines.job import Job, publish
from pipelines.journal import Journal
from pipelines.services.processes import Interrupted, Stop
from pipelines.workspace import Workspace, fingerprint
from pipelines.workspace.params import Params
from tracking.errors import UserError


class StageFailed(UserError):
    pass


@dataclass(frozen=True)
class Executor:
    workspace: Workspace
    params: Params
    graph: Graph
    journal: Journal
    stop: Stop

    def prepare(self, name: str, parent_run: str | None = None) -> "Execution":
        """Call it on the graph's thread. That also keeps threads from importing at the same time."""
        return Execution(self, name, stages.function(name), self.graph.inputs(name), parent_run)


@dataclass(frozen=True)
class Execution:
    executor: Executor
    name: str
    function: Callable[[Job], None]
    inputs: Inputs
    parent_run: str | None

    @property
    def _drafts(self) -> Path:
        return self.executor.workspace.scratch / self.name

    def work(self) -> None:
        """Makes the drafts of the outputs. Any thread may call it."""
        run, began = self.executor, time.monotonic()
        terminal.err.print(f"{self.name}: started")
        self._drafts.mkdir()
        with (
            run.journal.run(self.name, self.inputs.params, self.parent_run) as run_id,
            terminal.progress(self.name) as advance,
        ):
            digest, log = fingerprint.of_value(asdict(self.inputs)), partial(run.journal.log, run_id)
            shared = run.workspace, run.params, run.graph.shards
            try:
                self.function(Job(self.name, *shared, digest, self._drafts, run.stop, advance, log))
            except (Interrupted, StageFailed):
                raise
            except Exception as error:
                logging.getLogger(__name__).exception("%s failed", self.name)
                run.stop.request(StageFailed(f"{self.name} failed. {_cause(error)}"))
            run.stop.check()
        terminal.err.print(f"{self.name}: done in {terminal.duration(time.monotonic() - began)}")

    def finish(self) -> None:
        """Publishes the outputs. Call it on the graph's thread."""
        graph = self.executor.graph
        if graph.inputs(self.name) != self.inputs:
            raise UserError(f"The inputs of {self.name} changed while it ran, so it was dropped. Run again.")
        publish(self.executor.workspace, self._drafts, graph.outputs(self.name))
        kind, _, dataset = self.name.partition("@")
        if kind == "ingest":
            graph.link_shards(dataset)


def _cause(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    # Ray's errors hold the worker's whole traceback, which ends with the cause.
    last_line = textwrap.shorten(str(error).strip().rpartition("\n")[2], 240)
    return f"{type(error).__name__}: {last_line}\nThe traceback is in {terminal.log_file}."
