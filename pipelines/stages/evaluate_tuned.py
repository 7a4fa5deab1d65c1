"""Scores a bundle on one benchmark, with that benchmark's own inference settings.

Only the trials of `trackpipe paper` have this stage.
"""

from pipelines.job import Job
from pipelines.stages import benchmarks, evaluate
from tracking import bundle
from tracking.files import read_json, write_json
from tracking.published import Tuning


def run(job: Job) -> None:
    [tracker] = job.params.trackers
    tuning = Tuning.model_validate(read_json(job.input("tuned.json"))[job.key]["tuning"])
    trained, tuned = job.input(f"bundles/{tracker}"), job.output("bundle")
    _, settings = bundle.read(trained)
    bundle.write(tuned, tracker, tuning.applied(settings), trained.glob("*.safetensors"))
    [(part, benchmark)] = (pair for pair in benchmarks.held_out(job) if pair[0].dataset == job.key)
    summary = benchmark.summary(evaluate.track(job, tuned, part.scorable))
    write_json(job.output(f"scores/{job.key}.json"), summary)
    job.log(summary, 0)
