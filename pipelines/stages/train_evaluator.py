"""Trains FQTrack's quality evaluator on the rollouts."""

from functools import partial

from safetensors.numpy import load_file

from pipelines.compute.fitting import fit
from pipelines.compute.worker import Recipe
from pipelines.job import Job
from tracking.errors import UserError
from tracking.fqtrack import evaluator
from tracking.fqtrack.rollout import Record


def run(job: Job) -> None:
    records = {file.stem: load_file(file) for file in job.input(f"rollouts/{job.key}").glob("*.safetensors")}
    fit(job, "evaluator", recipe(job, records))


def recipe(job: Job, records: dict[str, Record]) -> Recipe:
    """`records` has the rollouts of each role, laid end to end."""
    settings = job.params.tracker(job.key).evaluator
    histories = {role: evaluator.Histories.of(record, settings) for role, record in records.items()}
    if not (learned := histories["train"]):
        raise UserError(
            f"The gate learns from good and bad frames, but {job.key}'s rollouts have only one kind. Train "
            f"it longer, raise {job.key}.rollout.frames, or set {job.key}.inference.quality_gate=false."
        )
    task = partial(evaluator.task, settings, learned)
    return Recipe(task, learned, histories.get("val"), settings.training)
