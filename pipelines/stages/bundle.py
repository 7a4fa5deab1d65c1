"""Gathers a tracker's weights and settings into one folder that `tracking.load` opens."""

from pipelines.job import Job
from tracking import bundle


def run(job: Job) -> None:
    weights = [bundle.weights_file(job.input(f"models/{job.key}"), n) for n in job.params.networks(job.key)]
    bundle.write(job.output(f"bundles/{job.key}"), job.key, job.params.tracker(job.key), weights)
