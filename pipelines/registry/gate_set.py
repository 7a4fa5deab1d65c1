"""The gate sequences, and two models' scores and speeds on them."""

import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np

from pipelines.job import Job
from pipelines.stages import exposure, split_files
from pipelines.stages.split_files import Part
from pipelines.workspace import fingerprint, scans
from tracking.files import read_json
from tracking.scoring.benchmark import Benchmark
from tracking.store.shard import Stored

TIMED_FRAMES, FRAMES_OF_EACH = 150, 50


@dataclass(frozen=True)
class Member:
    name: str
    """With its dataset's."""
    family: str
    marks: set[str]
    part: Part
    stored: Stored
    labels: str
    """A hash of its labels and footage."""


def members(job: Job) -> list[Member]:
    families = read_json(job.input(split_files.file("gate")))["families"]
    rows = {f"{row['dataset']}/{row['name']}": row for row in split_files.rows(job, "gate")}
    found = []
    for part in split_files.read(job, "gate"):
        for stored in part.scorable:
            sequence = stored.sequence()
            row = rows[name := f"{part.dataset}/{sequence.name}"]
            labels = fingerprint.of_value([scans.of_labels([sequence]), row["footage"]])
            marks = exposure.marks(row, job.params, families[name])
            found.append(Member(name, families[name], marks, part, stored, labels))
    return found


def scores(job: Job, models: list[Path], chosen: list[Member]) -> np.ndarray:
    """The success AUC, with a row for each model and a column for each sequence."""
    from pipelines.stages import tracks  # Imports Ray and PyTorch.

    stored = [member.stored for member in chosen]
    part = replace(chosen[0].part, scorable=stored)
    benchmark = Benchmark(part.protocol, [one.sequence() for one in stored])
    tracked = tracks.track(job, [(model, part) for model in models])
    return np.array([benchmark.score(results).by_sequence()["auc"] for results in tracked], float)


def frame_rates(job: Job, models: list[Path], chosen: list[Member]) -> list[float]:
    from pipelines.compute import parcels
    from pipelines.compute.mapping import map_items

    race = partial(_race, [parcels.send(job, model) for model in models])
    stored = [member.stored for member in chosen]
    [rates] = map_items(job, race, [stored], [1], "Can't time the models", networks=True)
    return rates


def _race(models: list[PathLike[str]], stored: list[Stored]) -> list[float]:
    """They take turns on each frame. On a CPU only this thread's own time counts, so other work doesn't."""
    from tracking.loading import default_device, load_tracker

    clock = time.thread_time if default_device() == "cpu" else time.perf_counter
    trackers = list(map(load_tracker, models))
    seconds: list[list[float]] = [[] for _ in models]
    for sequence in (one.sequence() for one in stored):
        if len(seconds[0]) >= TIMED_FRAMES:
            break
        frames = islice(sequence.frames(), sequence.start, sequence.start + FRAMES_OF_EACH)
        first = next(frames)
        for tracker in trackers:
            tracker.init(first, sequence.boxes[sequence.start])
        for number, frame in enumerate(frames):
            for at in np.roll(range(len(trackers)), number):
                began = clock()
                trackers[at].update(frame)
                seconds[at].append(clock() - began)
    return [float(1 / np.median(own)) for own in seconds]
