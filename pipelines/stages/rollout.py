"""Runs the ungated FQTrack over labelled video, and records what its gate would see."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from pipelines.compute.mapping import map_items
from pipelines.job import Job
from pipelines.stages import split_files
from tracking.fqtrack.config import Settings
from tracking.fqtrack.network import ungated_networks
from tracking.fqtrack.rollout import Episode, Record, plan, roll_out
from tracking.loading import TorchRun


def run(job: Job) -> None:
    settings: Settings = job.params.tracker(job.key)
    budgets = {"train": settings.rollout.frames, "val": settings.rollout.frames // 3}
    planned = [(role, episode) for role, budget in budgets.items() for episode in _plan(job, role, budget)]
    episodes = [episode for _, episode in planned]
    work = partial(_roll_out, settings, job.input(f"models/{job.key}"))
    records = map_items(job, work, episodes, [episode.length for episode in episodes], "Can't roll out")
    for role in budgets:
        if own := [record for (its, _), record in zip(planned, records, strict=True) if its == role]:
            joined = {key: np.concatenate([record[key] for record in own]) for key in own[0]}
            save_file(joined, job.output(f"rollouts/{job.key}/{role}.safetensors"))
            job.log({f"{role}/frames": len(joined["age"]), f"{role}/overlap": joined["overlap"].mean()}, 0)


def _plan(job: Job, role: str, budget: int) -> list[Episode]:
    videos = [video for part in split_files.read(job, role) for video in part.scorable]
    return plan(videos, job.params.tracker(job.key).rollout, budget, job.params.seed)


def _roll_out(settings: Settings, weights: Path, episode: Episode) -> Record:
    return roll_out(episode, settings, _networks(settings, weights))


@lru_cache(maxsize=1)
def _networks(settings: Settings, weights: Path) -> TorchRun:
    return TorchRun(ungated_networks(settings), weights, "cpu")
