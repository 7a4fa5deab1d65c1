"""A function over many items, on Ray Data."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import ray.data

from pipelines.compute.background import wait_for
from pipelines.job import Job
from pipelines.services import ray_runtime
from tracking.errors import UserError, refuse

Item = TypeVar("Item")
Result = TypeVar("Result")

TRACKERS_PER_GPU = 4


def map_items(
    job: Job,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    costs: Sequence[int],
    failure: str,
    networks: bool = False,
) -> list[Result]:
    """Results in the items' order. Every `UserError` is gathered, and refused in one, headed `failure`.

    A function that runs `networks` gets a share of a GPU, if there is one.
    """
    if not items:
        return []
    gpus = 1 / TRACKERS_PER_GPU if networks and ray_runtime.has_gpu() else 0

    def apply(row: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome: object = function(pickle.loads(row["item"]))
        except UserError as error:
            outcome = error
        return {"index": row["index"], "outcome": pickle.dumps(outcome)}

    def gather() -> list[Any]:
        longest_first = sorted(range(len(items)), key=lambda index: -costs[index])
        rows = [{"index": index, "item": pickle.dumps(items[index])} for index in longest_first]
        mapped = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            apply, num_cpus=1, num_gpus=gpus
        )
        outcomes, done, total = {}, 0, sum(costs)
        job.advance(done, total)
        for row in mapped.iter_rows():
            outcomes[row["index"]] = pickle.loads(row["outcome"])
            done += costs[row["index"]]
            job.advance(done, total)
        return [outcomes[index] for index in range(len(items))]

    outcomes = wait_for(gather, job.stop)
    refuse(failure, [line for o in outcomes if isinstance(o, UserError) for line in str(o).splitlines()])
    return outcomes
