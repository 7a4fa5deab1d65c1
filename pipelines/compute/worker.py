"""One worker's part in a training. The first worker also saves checkpoints, and reports progress."""

import io
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import ray
import torch
from safetensors.torch import load_file

from pipelines import failures
from pipelines.cluster import admission
from pipelines.compute import group, news
from pipelines.compute.checkpoints import Checkpoints
from pipelines.compute.room import Share
from tracking import pretrained
from tracking.config import Schedule
from tracking.errors import UserError
from tracking.sampling.mixture import Mixture
from tracking.training import ranks
from tracking.training.loop import Training
from tracking.training.task import Task

NEWS_SECONDS = 0.5


@dataclass(frozen=True)
class Recipe:
    task: Callable[[], Task[Any]]
    data: Any
    held_out: Any
    schedule: Schedule
    backbone: str | None = None
    """The pretrained weights that the task loads."""
    parent: Path | None = None
    """The weights to start from."""


@dataclass(frozen=True)
class Assignment:
    recipe: Recipe
    seed: int
    share: Share
    readers: int
    backbones: dict[str, PathLike[str]]
    """The folder with each one's weights."""
    parent: PathLike[str] | None
    """The folder with the recipe's parent."""
    checkpoints: Checkpoints
    checkpoint_seconds: float
    guard: Callable[[], None]


def work(assignment: Assignment, first_step: int, tell: Callable[[object], None]) -> None:
    """Other errors than the user's end the worker, and the driver starts the training again."""
    node = admission.name_of(admission.own_node())
    tell(news.Hello(ray.get_runtime_context().current_actor, node))
    try:
        assignment.guard()
        training = _prepared(assignment)
        if first_step:
            training.load_checkpoint(io.BytesIO(assignment.checkpoints.read(first_step)))
        elif assignment.parent and (parent := assignment.recipe.parent):
            training.network.load_state_dict(load_file(Path(assignment.parent, parent.name)))
        _train(training, assignment, tell)
    except torch.OutOfMemoryError:
        tell(news.OutOfMemory())
        raise
    except Exception as error:
        if told := failures.of_user(error, node):
            tell(UserError(told))
        raise


def _prepared(assignment: Assignment) -> Training[Any]:
    recipe, share = assignment.recipe, assignment.share
    torch.set_num_threads(share.cpus)
    device = group.join(share.gpu)
    feeding = (share.cpus * share.gpu, assignment.readers) if isinstance(recipe.data, Mixture) else (0, 1)
    with pretrained.lending({name: Path(folder) for name, folder in assignment.backbones.items()}):
        return Training(
            recipe.task, recipe.data, recipe.held_out, recipe.schedule, assignment.seed, device, *feeding
        )


def _train(training: Training[Any], assignment: Assignment, tell: Callable[[object], None]) -> None:
    leads, saver = ranks.own() == 0, _Saver(assignment.checkpoints, assignment.checkpoint_seconds)
    if leads:
        tell(news.Progress(training.step, training.curve))
    told = time.monotonic()
    for point in training.run():
        if training.skips:
            tell(news.Skipped(training.step, _sequences(training)))
        elif leads:
            saver.offer(training)
        if leads and (point or time.monotonic() - told > NEWS_SECONDS):
            tell(news.Progress(training.step, [point | training.speed] if point else []))
            told = time.monotonic()
    if leads:
        saver.wait()
        tell(news.Finished(training.safetensors(), training.curve))


def _sequences(training: Training[Any]) -> list[str]:
    if not isinstance(training.data, Mixture):
        return []
    draws = (partial(training.redraw, slot) for slot in ranks.own_slots(training.schedule.batch))
    return sorted({drawn.stored.sequence().name for draw in draws for drawn in training.data.drawn_by(draw)})


class _Saver:
    """Writes in the background, so that a slow store, or one that is away, doesn't hold up the training."""

    def __init__(self, checkpoints: Checkpoints, seconds: float) -> None:
        self._checkpoints, self._seconds, self._saved = checkpoints, seconds, time.monotonic()
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] = self._thread.submit(lambda: None)

    def offer(self, training: Training[Any]) -> None:
        if self._writing.done():
            self.wait()
            if time.monotonic() - self._saved > self._seconds:
                training.save_checkpoint(state := io.BytesIO())
                self._writing = self._thread.submit(self._checkpoints.write, training.step, state.getbuffer())
                self._saved = time.monotonic()

    def wait(self) -> None:
        self._writing.result()
