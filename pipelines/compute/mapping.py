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

    def apply(row: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome: object = function(pickle.loads(row["item"]))
        except UserError as error:
            outcome = error
        return {"index": row["index"], "outcome": pickle.dumps(outcome)}

    class Worker:
        __call__ = staticmethod(apply)

    def mapped(dataset: ray.data.Dataset) -> ray.data.Dataset:
        if not (networks and ray_runtime.has_gpu()):
            return dataset.map(apply)
        # Ray would start a process for each task on a GPU. Actors last, and free the GPU when all is done.
        pool = ray.data.ActorPoolStrategy(min_size=1, max_size=len(items))
        return dataset.map(Worker, compute=pool, num_cpus=1, num_gpus=1 / TRACKERS_PER_GPU)

    def gather() -> list[Any]:
        longest_first = sorted(range(len(items)), key=lambda index: -costs[index])
        rows = [{"index": index, "item": pickle.dumps(items[index])} for index in longest_first]
        outcomes, done, total = {}, 0, sum(costs)
        job.advance(done, total)
        for row in mapped(ray.data.from_items(rows, override_num_blocks=len(rows))).iter_rows():
            outcomes[row["index"]] = pickle.loads(row["outcome"])
            done += costs[row["index"]]
            job.advance(done, total)
        return [outcomes[index] for index in range(len(items))]

    outcomes = wait_for(gather, job.stop)
    refuse(failure, [line for o in outcomes if isinstance(o, UserError) for line in str(o).splitlines()])
    return outcomes
