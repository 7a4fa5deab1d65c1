"""A toy training whose samples and memory misbehave. As a program, it runs on the team's cluster."""

import sys
from pathlib import Path

import torch

from tracking.config import Head, Model, Schedule
from tracking.nn import heads
from tracking.training.task import Task

SCHEDULE = Schedule(steps=8, batch=9, optimiser="sgd", rate=0.05, mixed_precision=False)


def task(fits=SCHEDULE.batch):
    head = heads.create(4, Model(search_size=64, head=Head(width=8)))

    def sample(rng, mixture):
        mixture.pick(rng).pick(rng.spawn(1)[0])
        features, box = rng.normal(size=(4, 8, 8)), rng.uniform(4, 32, 4)
        features *= torch.nan if rng.random() < 0.05 else 1
        return {"features": features.astype("f"), "box": box.astype("f"), "positive": rng.random() < 0.3}

    def losses(batch):
        if len(batch["box"]) > fits:
            raise torch.OutOfMemoryError
        head.eval()
        return head.losses(head(batch["features"]), batch["box"], batch["positive"])

    return Task(head, sample, losses, lambda batch: head.counts(batch["box"], batch["positive"]))


if __name__ == "__main__":
    from pipelines.compute.fitting import train
    from pipelines.compute.worker import Recipe
    from pipelines.graph import Graph
    from pipelines.job import Job
    from pipelines.services import processes, ray_runtime
    from pipelines.stages import split_files
    from pipelines.workspace import Workspace, params_file

    workspace, out = Workspace.find(), Path(sys.argv[1])
    params = params_file.read(workspace, None, ["compute.workers.gfetrack=2"])
    ray_runtime.start()
    with Graph.open(workspace, params.storage) as graph:
        job = Job("train@gfetrack", workspace, params, graph.shards, "toy", out, processes.Stop())
        mixture, _ = split_files.mixtures(job, None)
        train(job, "tracker", Recipe(lambda: task(fits=3), mixture, None, SCHEDULE), out / "weights")
    processes.leave(0)
