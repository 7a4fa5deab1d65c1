"""Runs FQTrack over labelled video, and records what its gate sees."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from pipelines.compute import parcels
from pipelines.compute.fitting import train
from pipelines.compute.mapping import map_tracking
from pipelines.job import Job
from pipelines.stages import split_files, train_evaluator
from tracking import lockstep
from tracking.errors import UserError
from tracking.fqtrack.config import Settings
from tracking.fqtrack.network import networks, ungated_networks
from tracking.fqtrack.rollout import Episode, Record, needs_throws, plan, roll_out
from tracking.loading import TorchRun

_EVALUATOR = "evaluator.safetensors"


def run(job: Job) -> None:
    settings: Settings = job.params.tracker(job.key)
    budgets = {"train": settings.rollout.frames, "val": settings.rollout.frames // 3}
    episodes = {role: _plan(job, role, budget) for role, budget in budgets.items()}
    if not episodes["train"]:
        raise UserError(
            f"The datasets in {job.key}.sampling.datasets have no video to roll out on. "
            f"Name one that has, or set {job.key}.inference.quality_gate=false."
        )
    models = job.input(f"models/{job.key}")
    records = _round(job, episodes, models, gated=False)
    for turn in range(1, settings.rollout.rounds):
        interim = shutil.copytree(models, job.drafts / f"round-{turn}", ignore=lambda *_: [_EVALUATOR])
        train(job, "evaluator", train_evaluator.recipe(job, records), interim / _EVALUATOR, turn)
        records = _round(job, episodes, interim, gated=True)
    for role, record in records.items():
        save_file(record, job.output(f"rollouts/{job.key}/{role}.safetensors"))
        overlap = float(np.nanmean(record["overlap"]))
        job.log({f"{role}/frames": len(record["age"]), f"{role}/overlap": overlap}, 0)


def _plan(job: Job, role: str, budget: int) -> list[Episode]:
    settings = job.params.tracker(job.key)
    parts = split_files.weighted(job, role, settings.sampling.datasets)
    videos = (video for part in parts for video in part.trainable.videos())
    return plan(videos, settings.rollout, budget, job.params.seed)


def _round(job: Job, episodes: dict[str, list[Episode]], weights: Path, gated: bool) -> dict[str, Record]:
    """The records of each role that has any, laid end to end."""
    settings = job.params.tracker(job.key)
    work = partial(_roll_out, settings, parcels.send(job, weights), gated, job.digest)
    records = _record(job, work, episodes)
    if settings.rollout.recipe == "paper" and any(needs_throws(own) for own in records.values() if own):
        again = {role: [replace(episode, throws=True) for episode in its] for role, its in episodes.items()}
        records = {role: records[role] + thrown for role, thrown in _record(job, work, again).items()}
    return {
        role: {key: np.concatenate([record[key] for record in own]) for key in own[0]}
        for role, own in records.items()
        if own
    }


def _record(
    job: Job, work: Callable[[list[Episode]], list[Record]], episodes: dict[str, list[Episode]]
) -> dict[str, list[Record]]:
    every = list(chain(*episodes.values()))
    frames = [episode.length for episode in every]
    records = iter(map_tracking(job, work, [None] * len(every), every, frames, "Can't roll out"))
    return {role: list(islice(records, len(its))) for role, its in episodes.items()}


def _roll_out(
    settings: Settings, weights: PathLike[str], gated: bool, digest: str, episodes: list[Episode]
) -> list[Record]:
    run = _networks(settings.model_dump_json(), Path(weights), gated, digest)
    return lockstep.all_of(run, lambda own, episode: roll_out(episode, settings, own, gated), episodes)


@lru_cache(maxsize=1)
def _networks(settings: str, weights: Path, gated: bool, _digest: str) -> TorchRun:
    """A worker may outlive the files in `weights`, so the stage's inputs are part of the key."""
    return TorchRun(
        (networks if gated else ungated_networks)(Settings.model_validate_json(settings)), weights
    )
