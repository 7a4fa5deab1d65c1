"""A function over many items, on Ray Data."""

import pickle
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import ray.data

from pipelines import failures
from pipelines.cluster import admission
from pipelines.compute import room
from pipelines.compute.background import wait_for
from pipelines.job import Job
from tracking import lockstep
from tracking.errors import UserError, refuse

TRACKERS_PER_GPU = 4
RETRIES = 5
"""After its worker or its node dies. Ray Data would retry an item that kills every worker for ever."""


def map_tracking[Item, Result](
    job: Job,
    function: Callable[[list[Item]], list[Result]],
    kinds: Sequence[Hashable],
    items: Sequence[Item],
    frames: Sequence[int],
    failure: str,
    keep: Callable[[int, Result], Any] = lambda _index, result: result,
) -> list[Any]:
    """As `map_items`, but the function tracks some items side by side: of one kind, and alike in length."""
    lanes, alike = lockstep.lanes(room.uses_gpu(job.params.compute)), dict[Hashable, list[int]]()
    for index in sorted(range(len(items)), key=frames.__getitem__):
        alike.setdefault(kinds[index], []).append(index)
    groups = [own[at : at + lanes] for own in alike.values() for at in range(0, len(own), lanes)]

    def keep_each(at: int, results: list[Result]) -> dict[int, Any]:
        return {index: keep(index, result) for index, result in zip(groups[at], results, strict=True)}

    by_group = map_items(
        job,
        function,
        [[items[index] for index in group] for group in groups],
        [sum(frames[index] for index in group) for group in groups],
        failure,
        networks=True,
        keep=keep_each,
    )
    kept = {index: result for group in by_group for index, result in group.items()}
    return [kept[index] for index in range(len(items))]


def map_items[Item, Result](
    job: Job,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    costs: Sequence[int],
    failure: str,
    networks: bool = False,
    here: bool = False,
    keep: Callable[[int, Result], Any] = lambda _index, result: result,
) -> list[Any]:
    """Results in the items' order. Every `UserError` is gathered, and refused in one, headed `failure`.

    A function that runs `networks` gets a share of a GPU, if there is one. One that reads the driver's
    files runs `here`. The driver passes each result through `keep`, as soon as it has it.
    """
    if not items:
        return []
    needs, guard = room.Share(1, 1, networks and room.uses_gpu(job.params.compute)), admission.guard()
    if here and not needs.fits(admission.own_node()):
        raise UserError(
            "This node alone has the files, and it offers no CPU. Give it one, or put them on S3."
        )
    options = admission.on(admission.own_node()) if here else {}

    def apply(row: dict[str, Any]) -> dict[str, Any]:
        try:
            guard()
            outcome: object = function(pickle.loads(row["item"]))
        except Exception as error:
            if not (told := failures.of_user(error, admission.name_of(admission.own_node()))):
                raise
            outcome = UserError(told)
        return {"index": row["index"], "outcome": pickle.dumps(outcome)}

    class Worker:
        __call__ = staticmethod(apply)

    def mapped(dataset: ray.data.Dataset) -> ray.data.Dataset:
        if not needs.gpu:
            return dataset.map(apply, max_retries=RETRIES, **options)
        # Ray would start a process for each task on a GPU. Actors last, and free the GPU when all is done.
        pool = ray.data.ActorPoolStrategy(min_size=1, max_size=len(items))
        own: dict[str, Any] = {"num_cpus": 1, "num_gpus": 1 / TRACKERS_PER_GPU, "max_task_retries": RETRIES}
        return dataset.map(Worker, compute=pool, **own, **options)

    def gather() -> list[Any]:
        longest_first = sorted(range(len(items)), key=lambda index: -costs[index])
        rows = [{"index": index, "item": pickle.dumps(items[index])} for index in longest_first]
        outcomes, done, total = {}, 0, sum(costs)
        job.advance(done, total)
        dataset = mapped(ray.data.from_items(rows, override_num_blocks=len(rows)))
        # `iter_rows` would hold each result back until the next one comes.
        blocks: Any = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
        for row in (row for block in blocks for row in block.to_pylist()):
            index, outcome = row["index"], pickle.loads(row["outcome"])
            outcomes[index] = outcome if isinstance(outcome, UserError) else keep(index, outcome)
            done += costs[index]
            job.advance(done, total)
        return [outcomes[index] for index in range(len(items))]

    outcomes = wait_for(gather, job.stop, room.Waiting(job.name, needs, job.params.compute).for_nodes)
    problems = (line for o in outcomes if isinstance(o, UserError) for line in str(o).splitlines())
    refuse(failure, list(dict.fromkeys(problems)))
    return outcomes
