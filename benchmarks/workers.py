"""A training through the pipeline, on one worker and on two, against the bare loop."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.stores import packed, write_720p
from benchmarks.timing import Row
from pipelines.compute import checkpoints, fitting
from pipelines.compute.worker import Recipe
from pipelines.job import Job
from pipelines.services import ray_runtime
from pipelines.services.processes import Stop
from pipelines.shards import Shards
from pipelines.workspace import Workspace
from pipelines.workspace.params import AllParams, Compute
from tracking import presets
from tracking.fqtrack.training import task
from tracking.sampling.mixture import Mixture, Source
from tracking.training.curves import Point
from tracking.training.loop import Training

SAMPLES, ROUNDS = 832, 2
BATCHES = (8, 64)
"""The small preset's, and the papers'."""
CHECKPOINT_SECONDS = 5.0


def rows(folder: Path) -> Iterator[Row]:
    mixture = Mixture([Source(1, packed([write_720p(folder, 0, 50, as_video=False)], folder))])
    ray_runtime.start()
    for batch in BATCHES:
        settings = presets.settings("small", "fqtrack", training={"steps": SAMPLES // batch, "batch": batch})
        recipe = Recipe(partial(task, settings), mixture, None, settings.training, settings.model.backbone)
        rounds = [(_bare(recipe), *(_piped(recipe, n, folder) for n in (1, 2))) for _ in range(ROUNDS)]
        bare, one, two = (min(map(_milliseconds, its)) for its in zip(*rounds, strict=True))
        yield f"fqtrack through the pipeline, batch {batch}, ms a sample", one, "the bare loop", bare
        yield "the same on two workers", two, "on one", one


def _bare(recipe: Recipe) -> list[Point]:
    training = Training(recipe.task, recipe.data, None, recipe.schedule, 0, "cpu")
    return [training.speed for point in training.run() if point]


def _piped(recipe: Recipe, workers: int, folder: Path) -> list[Point]:
    compute = Compute(
        workers={"fqtrack": workers}, cpus={"fqtrack": 1}, checkpoint_seconds=CHECKPOINT_SECONDS
    )
    logged: list[Point] = []
    place = Workspace(folder), AllParams(compute=compute), Shards(folder, folder)
    job = Job("train@fqtrack", *place, "bench", folder, Stop(), log=lambda point, _: logged.append(point))
    fitting.train(job, "tracker", recipe, folder / "weights")
    checkpoints.discard(job)
    return logged


def _milliseconds(points: list[Point]) -> float:
    """The first point includes the warm-up."""
    return fmean(1000 / point["samples_per_second"] for point in points[1:])
