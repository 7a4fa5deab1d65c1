"""Runs a bundle over the validation and test sequences, and scores it."""

from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from pipelines.compute.mapping import map_items
from pipelines.job import Job
from pipelines.stages import benchmarks
from tracking.config import flattened
from tracking.files import write_json
from tracking.loading import load_tracker
from tracking.scoring.runs import Result, frame_rate, one_pass
from tracking.scoring.scores import OVERLAPS
from tracking.store.shard import Stored

_loaded = lru_cache(maxsize=2)(load_tracker)


def run(job: Job) -> None:
    parts = benchmarks.held_out(job)
    stored = [sequence for part, _ in parts for sequence in part.scorable]
    tracked = iter(track(job, job.input(f"bundles/{job.key}"), stored))
    folder, plots = job.output(f"results/{job.key}"), job.output(f"plots/{job.key}")
    plots.mkdir()
    metrics: dict[str, dict[str, dict[str, float]]] = {}
    speeds, by_sequence = {}, {}
    for part, benchmark in parts:
        results = list(islice(tracked, len(part.scorable)))
        benchmark.write(folder / part.key, results)
        paired = zip(benchmark.sequences, results, strict=True)
        write_json(folder / part.key / "rejected.json", {s.name: result.rejected for s, result in paired})
        still = benchmark.score(benchmark.standing_still()).summary()["auc"]
        metrics.setdefault(part.role, {})[part.dataset] = benchmark.summary(results) | {"still_auc": still}
        speeds[part.key] = frame_rate(results)
        scores = benchmark.score(results)
        by_sequence[part.key] = scores.by_sequence()
        curve = np.column_stack([OVERLAPS, scores.success.mean(axis=0)])
        file = plots / f"{part.role}-{part.dataset}.csv"
        np.savetxt(file, curve, fmt="%.4f", delimiter=",", header="overlap,success", comments="")
    # Speed differs from run to run, so it stays out of the metrics, which don't.
    write_json(folder / "fps.json", speeds)
    write_json(folder / "by_sequence.json", by_sequence)
    write_json(job.output(f"metrics/{job.key}.json"), metrics)
    job.log(flattened(metrics), 0)


def track(job: Job, bundle: Path, stored: list[Stored]) -> list[Result]:
    frames = [len(sequence.sequence().boxes) for sequence in stored]
    return map_items(job, partial(_track, bundle), stored, frames, "Can't evaluate", networks=True)


def _track(bundle: Path, stored: Stored) -> Result:
    return one_pass(_loaded(bundle), stored.sequence())
