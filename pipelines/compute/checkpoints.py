"""A training's checkpoints. They are named by its stage's inputs, so any run with the same ones resumes."""

import re
from dataclasses import dataclass
from typing import Self

from pipelines.compute import shelf
from pipelines.job import Job
from tracking.store.places import Place

KEPT = 2
"""A worker that was given up on may still finish one, while the next workers read the one before."""


@dataclass(frozen=True)
class Checkpoints:
    folder: Place

    @classmethod
    def of(cls, job: Job, turn: int) -> Self:
        return cls(_root(job) / f"{job.digest}-{turn}")

    def steps(self) -> list[int]:
        names = shelf.listing(self.folder)
        return sorted(int(name.removesuffix(".pt")) for name in names if re.fullmatch(r"\d+\.pt", name))

    def read(self, step: int) -> bytes:
        return shelf.read(self.folder / f"{step}.pt")

    def write(self, step: int, state: memoryview) -> None:
        """Also removes older ones, and the drafts of any that a kill cut short."""
        shelf.write(self.folder / f"{step}.pt", state)
        kept = {f"{step}.pt" for step in self.steps()[-KEPT:]}
        shelf.remove(
            self.folder, list({name.partition("/")[0] for name in shelf.listing(self.folder)} - kept)
        )


def discard(job: Job) -> None:
    """Once a stage's outputs are safe. Those of trainings that were long abandoned go too."""
    shelf.sweep(_root(job), lambda name: name.startswith(job.digest))


def _root(job: Job) -> Place:
    if job.shards.shelf:
        return job.shards.shelf / "checkpoints" / job.params.project
    return job.workspace.state / "checkpoints"
