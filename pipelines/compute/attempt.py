"""One go at a training on Ray Train, under a watchdog."""

import logging
import time
from functools import partial

import ray
from ray.train import TrainingFailedError

from pipelines import failures, terminal
from pipelines.compute import news, worker
from pipelines.compute.background import wait_for
from pipelines.compute.mail import Mailbox
from pipelines.compute.room import Waiting
from pipelines.compute.trainer import Trainer
from pipelines.compute.worker import Assignment
from pipelines.job import Job
from tracking.errors import UserError

START_MINUTES = 5
"""Workers get at least this long to load."""


class Attempt:
    def __init__(self, job: Job, assignment: Assignment, first_step: int, prefix: str) -> None:
        """`prefix` goes before the metrics' names."""
        self._job, self._assignment, self._first_step, self._prefix = job, assignment, first_step, prefix
        self._mailbox = Mailbox()
        self._waiting = Waiting(job.name, assignment.share, job.params.compute)
        self._workers: list[news.Hello] = []
        self._heard, self._has_begun = time.monotonic(), False
        self.finished: news.Finished | None = None
        self.out_of_memory = False
        self.fault = ""

    def run(self) -> None:
        work = partial(worker.work, self._assignment, self._first_step, self._mailbox.put)
        trainer = Trainer(work, self._assignment.share, self._job.drafts)
        try:
            wait_for(trainer.fit, self._job.stop, self._watch)
        except TrainingFailedError as error:
            logging.getLogger(__name__).exception("%s failed", self._job.name)
            self.fault = self.fault or f"a worker failed ({failures.last_line(error)})"
        finally:
            self._kill()

    def _watch(self) -> None:
        for message in self._mailbox.take_all():
            self._hear(message)
            self._heard = time.monotonic()
        minutes = max(self._job.params.compute.stall_minutes, 0 if self._has_begun else START_MINUTES)
        if not self._workers and self._waiting.for_room():
            self._heard = time.monotonic()
        elif time.monotonic() - self._heard > 60 * minutes and not self.fault:
            if not self._workers:
                raise UserError(f"No worker started in {minutes:g} min. `trackpipe doctor` checks the nodes.")
            nodes = ", ".join(sorted({hello.node for hello in self._workers}))
            self.fault = f"its workers on {nodes} stalled for {minutes:g} min (compute.stall_minutes)"
            self._kill()

    def _hear(self, message: object) -> None:
        match message:
            case UserError():
                raise message
            case news.Hello():
                self._workers.append(message)
            case news.Progress(step, points):
                self._has_begun = True
                self._job.advance(step, self._assignment.recipe.schedule.steps)
                for point in points:
                    metrics = {self._prefix + name: value for name, value in point.items() if name != "step"}
                    self._job.log(metrics, int(point["step"]))
            case news.Skipped(step, sequences):
                drawn = f" Its samples came from {', '.join(sequences)}." * bool(sequences)
                terminal.err.print(f"{self._job.name}: skipped step {step}, which wasn't finite.{drawn}")
                self._job.log({f"{self._prefix}skipped": 1}, step)
            case news.OutOfMemory():
                self.out_of_memory = True
            case news.Finished():
                self.finished = message

    def _kill(self) -> None:
        for hello in self._workers:
            ray.kill(hello.worker)
