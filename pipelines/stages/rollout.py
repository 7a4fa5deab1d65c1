"""Runs the ungated FQTrack over labelled video, and records what its gate would see."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from pipelines.compute.mapping import map_items
from pipelines.job import Job
from pipelines.stages import split_files
from tracking.errors import UserError
from tracking.fqtrack.config import Settings
from tracking.fqtrack.network import ungated_networks
from tracking.fqtrack.rollout import Episode, Record, needs_throws, plan, roll_out
from tracking.loading import TorchRun


def run(job: Job) -> None:
    settings: Settings = job.params.tracker(job.key)
    budgets = {"train": settings.rollout.frames, "val": settings.rollout.frames // 3}
    episodes = {role: _plan(job, role, budget) for role, budget in budgets.items()}
    if not episodes["train"]:
        raise UserError(f"The datasets in {job.key}.sampling.datasets have no video to roll out on.")
    records = _record(job, episodes)
    if settings.rollout.recipe == "paper" and any(needs_throws(own) for own in records.values() if own):
        thrown = _record(
            job, {role: [replace(e, throws=True) for e in its] for role, its in episodes.items()}
        )
        records = {role: records[role] + thrown[role] for role in records}
    for role, own in records.items():
        if own:
            joined = {key: np.concatenate([record[key] for record in own]) for key in own[0]}
            save_file(joined, job.output(f"rollouts/{job.key}/{role}.safetensors"))
            job.log({f"{role}/frames": len(joined["age"]), f"{role}/overlap": joined["overlap"].mean()}, 0)


def _plan(job: Job, role: str, budget: int) -> list[Episode]:
    settings = job.params.tracker(job.key)
    parts = split_files.weighted(job, role, settings.sampling.datasets)
    return plan(
        [video for part in parts for video in part.scorable], settings.rollout, budget, job.params.seed
    )


def _record(job: Job, episodes: dict[str, list[Episode]]) -> dict[str, list[Record]]:
    every = list(chain(*episodes.values()))
    work = partial(_roll_out, job.params.tracker(job.key), job.input(f"models/{job.key}"))
    records = iter(map_items(job, work, every, [episode.length for episode in every], "Can't roll out"))
    return {role: list(islice(records, len(its))) for role, its in episodes.items()}


def _roll_out(settings: Settings, weights: Path, episode: Episode) -> Record:
    return roll_out(episode, settings, _networks(settings.model_dump_json(), weights))


@lru_cache(maxsize=1)
def _networks(settings: str, weights: Path) -> TorchRun:
    return TorchRun(ungated_networks(Settings.model_validate_json(settings)), weights, "cpu")
