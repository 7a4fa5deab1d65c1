"""A training, started again from its last checkpoint until it ends."""

import math
from dataclasses import replace
from pathlib import Path

from pipelines import terminal
from pipelines.cluster import admission
from pipelines.compute import parcels, room
from pipelines.compute.attempt import Attempt
from pipelines.compute.checkpoints import Checkpoints
from pipelines.compute.worker import Assignment, Recipe
from pipelines.job import Job
from tracking import pretrained
from tracking.errors import UserError
from tracking.training import curves


def fit(job: Job, network: str, recipe: Recipe) -> None:
    """Trains a network, and writes its weights and its curve as the stage's outputs."""
    curve = train(job, network, recipe, job.output(f"models/{job.key}/{network}.safetensors"))
    curves.write(job.output(f"curves/{job.key}/{network}.csv"), curve)


def train(job: Job, network: str, recipe: Recipe, weights: Path, turn: int = 0) -> list[curves.Point]:
    """`turn` tells one stage's trainings apart."""
    assignment, restarts = _assigned(job, network, recipe, turn), 0
    while True:
        if step := max(assignment.checkpoints.steps(), default=0):
            terminal.err.print(f"{job.name}: resuming from step {step:,}")
        attempt = Attempt(job, assignment, step, f"round-{turn}/" * bool(turn))
        attempt.run()
        if attempt.finished:
            weights.write_bytes(attempt.finished.weights)
            return attempt.finished.curve
        if attempt.out_of_memory:
            assignment = _in_smaller_passes(job, assignment)
            continue
        restarts = 1 if max(assignment.checkpoints.steps(), default=0) > step else restarts + 1
        if restarts > job.params.compute.restarts:
            raise UserError(
                f"It gave up because {attempt.fault}, and {restarts - 1} restarts (compute.restarts) brought "
                f"no new checkpoint. {terminal.log_file} has the tracebacks. "
                "Mend that and run again; it will resume."
            )
        terminal.err.print(f"{job.name}: restarting, because {attempt.fault}")


def _assigned(job: Job, network: str, recipe: Recipe, turn: int) -> Assignment:
    compute, training = job.params.compute, job.key if network == "tracker" else network
    share = room.share(compute, training, recipe.schedule.batch)
    if share.workers < compute.workers.get(training, 1):
        terminal.err.print(f"{job.name}: a batch of {recipe.schedule.batch} is enough for only {share}")
    backbones = [recipe.backbone] if recipe.backbone else []
    return Assignment(
        recipe,
        job.params.seed,
        share,
        job.shards.readers,
        {name: parcels.send(job, pretrained.weights(name).parent) for name in backbones},
        parcels.send(job, recipe.parent.parent) if recipe.parent else None,
        Checkpoints.of(job, turn),
        compute.checkpoint_seconds,
        admission.guard(),
    )


def _in_smaller_passes(job: Job, assignment: Assignment) -> Assignment:
    """The batch stays as it is: its parts' gradients add up."""
    schedule = assignment.recipe.schedule
    size = min(schedule.micro_batch or schedule.batch, math.ceil(schedule.batch / assignment.share.workers))
    if size <= 2:
        raise UserError("The GPU's memory can't hold two samples. Free it, or train a smaller model.")
    size = math.ceil(size / 2)
    terminal.err.print(f"{job.name}: the GPU's memory is full, so each worker takes {size} samples at a time")
    schedule = schedule.model_copy(update={"micro_batch": size})
    return replace(assignment, recipe=replace(assignment.recipe, schedule=schedule))
