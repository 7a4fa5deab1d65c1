"""Trains FQTrack's quality evaluator on the rollouts."""

from functools import partial

from safetensors.numpy import load_file

from pipelines.compute.fitting import fit
from pipelines.job import Job
from tracking.errors import UserError
from tracking.fqtrack import evaluator
from tracking.training.loop import Training


def run(job: Job) -> None:
    settings = job.params.tracker(job.key).evaluator
    histories = {
        file.stem: evaluator.Histories.of(load_file(file), settings)
        for file in job.input(f"rollouts/{job.key}").glob("*.safetensors")
    }
    if not (training := histories["train"]):
        raise UserError(
            f"The gate learns from good and bad frames, but {job.key}'s rollouts have only one kind. Train "
            f"it longer, raise {job.key}.rollout.frames, or set {job.key}.inference.quality_gate=false."
        )
    task = partial(evaluator.task, settings, training)
    data = training, histories.get("val")
    fit(job, "evaluator", partial(Training, task, *data, settings.training, job.params.seed))
