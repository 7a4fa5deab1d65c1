"""Gathers a tracker's weights and settings into one folder that `tracking.load` opens."""

from pathlib import Path

from pipelines.job import Job
from pipelines.manifests import Row
from pipelines.stages import exposure, split_files
from pipelines.workspace import parent_files
from tracking import bundle
from tracking.datasets import tables
from tracking.datasets.layouts import LAYOUTS


def run(job: Job) -> None:
    networks, settings = job.params.networks(job.key), job.params.tracker(job.key)
    weights = [bundle.weights_file(job.input(f"models/{job.key}"), network) for network in networks]
    mixtures = [settings.sampling.datasets, *([settings.metricnet.datasets] if settings.gated else [])]
    sampled = {name for wanted in mixtures for name in job.params.mixture(wanted)}
    rows = [row for row in split_files.rows(job, "train") if row["dataset"] in sampled]
    data = {name: _described(job, name, rows) for name in sorted({row["dataset"] for row in rows})}
    pinned = parent_files.of_networks(job.workspace, job.key, networks).values()
    parents = sorted({parent_files.folder(job.workspace, pin) for pin in pinned})
    folder = job.output(f"bundles/{job.key}")
    bundle.write(folder, job.key, settings, weights, _with_ancestors(data, parents))
    exposure.write(folder, rows + split_files.rows(job, "val"), job.params, parents)


def _described(job: Job, name: str, rows: list[Row]) -> bundle.TrainingData:
    """The split names shards by their content, so all of this changes only with it."""
    dataset, names = job.params.datasets[name], [row["name"] for row in rows if row["dataset"] == name]
    forbidden = tables.vot_exclude() if dataset.layout == "got10k" else ()
    return {
        "layout": dataset.layout,
        "split": dataset.split or next(iter(LAYOUTS[dataset.layout].splits), None),
        "sequences": len(names),
        "forbidden_by_vot": sum(name in forbidden for name in names),
    }


def _with_ancestors(own: bundle.TrainedOn, parents: list[Path]) -> bundle.TrainedOn | None:
    """None if a parent doesn't say what it learnt from."""
    data = dict(own)
    for inherited in map(bundle.trained_on, parents):
        if inherited is None:
            return None
        for name, theirs in inherited.items():
            ours = data.setdefault(name, theirs)
            if (ours["layout"], ours["split"]) != (theirs["layout"], theirs["split"]):
                data[f"{name}, as an ancestor had it"] = theirs
            else:
                ours["sequences"] = max(ours["sequences"], theirs["sequences"])
                ours["forbidden_by_vot"] = max(ours["forbidden_by_vot"], theirs["forbidden_by_vot"])
    return data
