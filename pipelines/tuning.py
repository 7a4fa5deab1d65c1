"""`trackpipe tune`: tries inference settings on the validation sequences. It never reads a test set."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pipelines import driver, terminal
from pipelines.agenda import Pipeline, Step, preview
from pipelines.graph import Graph
from pipelines.job import Job
from pipelines.journal import Journal
from pipelines.services.processes import listen
from pipelines.stages import benchmarks, tracks
from pipelines.workspace import Workspace, params_file
from pipelines.workspace.saving import save
from tracking import bundle
from tracking.errors import UserError
from tracking.published import Tuning
from tracking.scoring import search


class Outcome(NamedTuple):
    settings: list[dict[str, Any]]
    """The present ones first."""
    scores: list[float]
    sequences: int
    verdict: search.Verdict


def tune(workspace: Workspace, tracker: str, trials: int) -> Outcome:
    with workspace.locked():
        save(workspace, params := params_file.read(workspace))
        if tracker not in params.trackers:
            raise UserError(
                f"This workspace trains {', '.join(params.trackers)}, not {tracker}. "
                "Name one that it trains, or change `trackers` in params.yaml."
            )
        with Graph.open(workspace, params.storage) as graph:
            # An out-of-date split could call sequences validation that the bundle was trained on.
            if preview(graph, graph.select([f"bundle@{tracker}"])):
                raise UserError(f"{tracker} is not up to date. Run `trackpipe run bundle@{tracker}` first.")
            driver.open_log(workspace)
            stop, journal = listen(), Journal(workspace, params.project)
            name, searched = f"tune@{tracker}", {"trials": trials, **params.model_dump(include={tracker})}
            with journal.run(name, searched) as run_id, terminal.progress(name) as advance:
                log = partial(journal.log, run_id)
                return _search(
                    Job(name, workspace, params, graph.shards, "", workspace.scratch, stop, advance, log),
                    Step(Pipeline(workspace, params, graph), f"evaluate@{tracker}"),
                    trials,
                )


def _search(job: Job, evaluation: Step, trials: int) -> Outcome:
    held_out = benchmarks.held_out(job, ["val"])
    parts = [(part, its) for part, its in held_out if job.params.datasets[part.dataset].split != "test"]
    count = sum(len(benchmark.sequences) for _, benchmark in parts)
    if count < search.MIN_SEQUENCES:
        raise UserError(
            f"A search needs {search.MIN_SEQUENCES} validation videos, and there are {count}. "
            "Add some with `trackpipe data add --role val`, or raise split.val."
        )
    trained, settings = job.input(f"bundles/{job.key}"), job.params.tracker(job.key)
    tried = [settings.inference.model_dump(include=set(search.RANGES)), *search.candidates(trials)]
    models = [job.output(str(number)) for number in range(len(tried))]
    for model, inference in zip(models, tried, strict=True):
        bundle.write(model, job.key, Tuning(inference=inference).applied(settings), [])
        for weights in trained.glob("*.safetensors"):
            (model / weights.name).symlink_to(weights)
    driver.start_ray([evaluation], job.stop)
    results = iter(tracks.track(job, [(model, part) for model in models for part, _ in parts]))
    rows = []
    for step, inference in enumerate(tried):
        scored = [benchmark.score(next(results)) for _, benchmark in parts]
        rows.append(np.concatenate([scores.pseudovalues()["auc"] for scores in scored]))
        job.log({"auc": rows[-1].mean(), **{k: v for k, v in inference.items() if v is not None}}, step)
    return Outcome(tried, np.mean(rows, axis=1).tolist(), count, search.judge(np.array(rows)))
