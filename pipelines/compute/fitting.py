"""A training, on Ray Train."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ray.train
from ray.train import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer
from ray.util.queue import Queue

from pipelines.compute.background import wait_for
from pipelines.job import Job
from pipelines.services import ray_runtime
from tracking.errors import UserError
from tracking.training import curves
from tracking.training.loop import Training

CHECKPOINT_SECONDS = 30
NEWS_SECONDS = 0.5

_STATE, _WEIGHTS = "state.pt", "weights.safetensors"

Prepare = Callable[[str, int], Training[Any]]
"""Takes the device and the number of feeders."""


def fit(job: Job, network: str, prepare: Prepare) -> None:
    """Trains a network, and writes its weights and its curve as the stage's outputs."""
    curve = train(job, prepare, job.output(f"models/{job.key}/{network}.safetensors"))
    curves.write(job.output(f"curves/{job.key}/{network}.csv"), curve)


def train(job: Job, prepare: Prepare, weights: Path, turn: int = 0) -> list[curves.Point]:
    """Trains on a worker. `turn` tells one stage's trainings apart.

    Checkpoints are named by the stage's inputs, so a run that was stopped resumes unless those changed.
    """
    checkpoints = job.workspace.state / "checkpoints" / job.name / str(turn)
    news, gpu = Queue(actor_options={"num_cpus": 0}), ray_runtime.has_gpu()
    cores = ray_runtime.threads_per_training()
    curve: list[curves.Point] = []

    def read_news() -> None:
        for message in news.get_nowait_batch(news.qsize()):
            if isinstance(message, UserError):
                raise message
            step, steps, points = message
            job.advance(step, steps)
            for point in points:
                job.log({name: value for name, value in point.items() if name != "step"}, point["step"])
            curve.extend(points)

    # One worker needs no process group, whose store would listen on every interface.
    trainer = DataParallelTrainer(
        partial(_work, partial(prepare, "cuda", cores) if gpu else partial(prepare, "cpu", 0), news),
        train_loop_config={},
        scaling_config=ScalingConfig(use_gpu=gpu, resources_per_worker={"CPU": cores}),
        run_config=RunConfig(job.digest, str(checkpoints), checkpoint_config=CheckpointConfig(num_to_keep=1)),
    )
    result = wait_for(trainer.fit, job.stop, read_news)
    assert result.checkpoint
    shutil.copyfile(Path(result.checkpoint.path, _WEIGHTS), weights)
    shutil.rmtree(checkpoints)
    with suppress(OSError):  # A later turn may have been stopped.
        checkpoints.parent.rmdir()
    return curve


def _work(prepare: Callable[[], Training[Any]], news: Queue, _config: dict[str, Any]) -> None:
    try:
        training = prepare()
        if checkpoint := ray.train.get_checkpoint():
            with checkpoint.as_directory() as folder:
                training.load_checkpoint(Path(folder, _STATE))
        _train(training, news)
    except UserError as error:
        news.put(error)


def _train(training: Training[Any], news: Queue) -> None:
    steps = training.schedule.steps
    news.put((training.step, steps, training.curve))
    told = saved = time.monotonic()
    for point in training.run():
        if point or time.monotonic() - told > NEWS_SECONDS:
            news.put((training.step, steps, [point] if point else []))
            told = time.monotonic()
        if point and training.step < steps and told - saved > CHECKPOINT_SECONDS:
            _save(training)
            saved = told
    _save(training)


def _save(training: Training[Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        training.save_checkpoint(Path(folder, _STATE))
        Path(folder, _WEIGHTS).write_bytes(training.safetensors())
        ray.train.report(training.curve[-1], Checkpoint.from_directory(folder))
