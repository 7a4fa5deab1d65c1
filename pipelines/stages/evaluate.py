"""Runs a bundle over the validation and test sequences, and scores it by each dataset's own protocol."""

from pathlib import Path
from typing import Any

import numpy as np

from pipelines.job import Job
from pipelines.stages import benchmarks, exposure, split_files, tracks
from tracking import bundle
from tracking.config import flattened
from tracking.files import write_json
from tracking.scoring import fair_play, submission
from tracking.scoring.protocols.base import Curve
from tracking.scoring.results import frame_rate


def run(job: Job) -> None:
    model, parts = job.input(f"bundles/{job.key}"), benchmarks.held_out(job)
    if job.params.tracker(job.key).finetune.parent:
        exposure.require_unseen(model, job.key, split_files.rows(job, "test"))
    trained_on = bundle.trained_on(model)
    folder, plots = job.output(f"results/{job.key}"), job.output(f"plots/{job.key}")
    plots.mkdir()
    metrics: dict[str, dict[str, dict[str, float]]] = {}
    # Speed differs from run to run and MLflow takes only numbers, so these stay out of the metrics.
    records: dict[str, dict[str, Any]] = {
        name: {} for name in ("fps", "about", "by_sequence", "pseudovalues")
    }
    tracked = tracks.track(job, [(model, part) for part, _ in parts])
    for (part, benchmark), results in zip(parts, tracked, strict=True):
        benchmark.write(folder / part.key, results)
        named = {s.name: result for s, result in zip(benchmark.sequences, results, strict=True)}
        write_json(folder / part.key / "rejected.json", {name: own.rejected for name, own in named.items()})
        lost = {
            name: np.flatnonzero(own.lost).tolist() for name, own in named.items() if own.lost is not None
        }
        write_json(folder / part.key / "lost.json", lost)
        summary: dict[str, float] = {**benchmark.counts, **fair_play.flag(part.protocol, trained_on)}
        notes = fair_play.notes(part.protocol, trained_on)
        if benchmark.is_withheld:
            notes += submission.write(folder / part.key / submission.FILE, benchmark, [[r] for r in results])
        else:
            scores, still = benchmark.score(results), benchmark.score(benchmark.standing_still()).values()
            headline = benchmark.rules.headline
            summary |= scores.values() | ({f"still_{headline}": still[headline]} if headline in still else {})
            records["by_sequence"][part.key] = scores.by_sequence()
            records["pseudovalues"][part.key] = scores.pseudovalues()
            if success := scores.curves().get("success"):
                _plot(plots / f"{part.role}-{part.dataset}.csv", success)
        metrics.setdefault(part.role, {})[part.dataset] = summary
        records["fps"][part.key] = frame_rate(results)
        records["about"][part.key] = {"protocol": part.protocol, "notes": notes}
    for name, record in records.items():
        write_json(folder / f"{name}.json", record)
    write_json(job.output(f"metrics/{job.key}.json"), metrics)
    job.log(flattened(metrics), 0)


def _plot(file: Path, success: Curve) -> None:
    points = np.column_stack([success.x, success.y])
    np.savetxt(file, points, fmt="%.4f", delimiter=",", header="overlap,success", comments="")
