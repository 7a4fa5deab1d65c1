"""Trains the embedding that gives FQTrack's gate its appearance cues."""

from functools import partial

from pipelines.compute.fitting import fit
from pipelines.compute.worker import Recipe
from pipelines.job import Job
from pipelines.stages import split_files, warm_start
from tracking.errors import UserError
from tracking.fqtrack import metricnet
from tracking.fqtrack.gate import HISTORY
from tracking.fqtrack.rollout import can_roll_out


def run(job: Job) -> None:
    # The gate's first stage says so, before the tracker has trained in vain.
    videos = (video for part in split_files.read(job, "train") for video in part.trainable.videos())
    if not any(map(can_roll_out, videos)):
        raise UserError(
            f"{job.key}'s quality gate learns from training videos of over {HISTORY} frames, and there are "
            f"none. Add some, or run with --set {job.key}.inference.quality_gate=false."
        )
    settings = job.params.tracker(job.key).metricnet
    data = split_files.mixtures(job, settings.datasets, stills=not settings.model.fine_tune)
    task = partial(metricnet.task, settings.model, data[0])
    recipe = Recipe(task, *data, settings.training, settings.model.backbone)
    fit(job, "metricnet", warm_start.applied(job, "metricnet", recipe, settings.datasets))
