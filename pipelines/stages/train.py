"""Trains a tracker's main network."""

from functools import partial

from pipelines.compute.fitting import fit
from pipelines.compute.worker import Recipe
from pipelines.job import Job
from pipelines.stages import split_files, warm_start
from tracking import trackers


def run(job: Job) -> None:
    settings = job.params.tracker(job.key)
    task = partial(trackers.module(job.key, "training").task, settings)
    data = split_files.mixtures(job, settings.sampling.datasets)
    recipe = Recipe(task, *data, settings.training, settings.model.backbone)
    fit(job, "tracker", warm_start.applied(job, "tracker", recipe, settings.sampling.datasets))
