"""Trains the embedding that gives FQTrack's gate its appearance cues."""

from functools import partial

from pipelines.compute.fitting import fit
from pipelines.job import Job
from pipelines.stages import split_files
from tracking import pretrained
from tracking.fqtrack import metricnet
from tracking.training.loop import Training


def run(job: Job) -> None:
    settings = job.params.tracker(job.key).metricnet
    pretrained.weights(settings.model.backbone)
    task = partial(metricnet.task, settings.model)
    data = split_files.mixtures(job)
    fit(job, "metricnet", partial(Training, task, *data, settings.training, job.params.seed))
