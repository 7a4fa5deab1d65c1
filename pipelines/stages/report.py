"""Writes the report."""

from pipelines.job import Job
from pipelines.stages import benchmarks
from tracking.files import read_json
from tracking.report import page
from tracking.report.page import Section
from tracking.training import curves


def run(job: Job) -> None:
    trackers = job.params.trackers
    speeds = {name: read_json(job.input(f"results/{name}/fps.json")) for name in trackers}
    sections = []
    for part, benchmark in benchmarks.held_out(job):
        results = {name: benchmark.read(job.input(f"results/{name}/{part.key}")) for name in trackers}
        fps = {name: speeds[name][part.key] for name in trackers}
        sections.append(Section(part.dataset, part.role, benchmark, results, fps))
    losses = {
        f"{name}: {network}": curves.read(job.input(f"curves/{name}/{network}.csv"))
        for name in trackers
        for network in job.params.networks(name)
    }
    job.output("report/index.html").write_text(page.render(job.params.project, sections, losses), "utf-8")
