"""Writes the report."""

from dataclasses import replace

import numpy as np

from pipelines.job import Job
from pipelines.stages import benchmarks
from pipelines.stages.split_files import Part
from tracking.files import read_json
from tracking.report import page
from tracking.report.section import Entry, Section
from tracking.scoring import submission
from tracking.scoring.benchmark import Benchmark
from tracking.training import curves


def run(job: Job) -> None:
    trackers, sections = job.params.trackers, []
    for part, benchmark in benchmarks.held_out(job):
        entries = {name: _entry(job, f"results/{name}", part, benchmark) for name in trackers}
        sections.append(Section(part.dataset, benchmark, entries, part.role))
    losses = {
        f"{name}-{network}": curves.read(job.input(f"curves/{name}/{network}.csv"))
        for name in trackers
        for network in job.params.networks(name)
    }
    page.write(job.output("report"), f"{job.params.project}: tracker report", sections, losses)
    job.attach(job.output("report"))


def _entry(job: Job, results: str, part: Part, benchmark: Benchmark) -> Entry:
    fps, about = (read_json(job.input(f"{results}/{name}.json"))[part.key] for name in ("fps", "about"))
    if benchmark.is_withheld:
        return Entry([], fps, about["notes"], f"{results}/{part.key}/{submission.FILE}")
    folder = job.input(f"{results}/{part.key}")
    rejected, lost = (read_json(folder / f"{name}.json") for name in ("rejected", "lost"))
    runs = []
    for sequence, [result] in zip(benchmark.sequences, benchmark.read(folder), strict=True):
        flags = np.isin(np.arange(len(result.boxes)), lost[sequence.name])
        runs.append([replace(result, rejected=rejected[sequence.name], lost=flags)])
    return Entry(runs, fps, about["notes"])
