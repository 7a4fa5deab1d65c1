"""What a run tells the user about its trainings, before it starts them."""

import time

import numpy as np

from pipelines import cluster
from pipelines.workspace.params import Compute, Params
from tracking.config import Schedule, Weights
from tracking.errors import UserError

DAYS_THAT_NEED_CONSENT = 1

# Multiply-adds for one sample of each paper-size network, forwards. Backwards costs twice as much.
_PAPER_SAMPLE_COST = {"train@fqtrack": 64e9, "train@gfetrack": 25e9, "train_metricnet@fqtrack": 4.5e9}
_PAPER_FRAME_COST = 40e9


def mixtures(params: Params) -> list[str]:
    """The shares of the training samples, and the datasets that a training asks for in vain."""
    own = params.shares()
    lines = [f"Shares of training samples: {percentages(own)}."]
    for stage, wanted in asked_for(params).items():
        lines.append(f"{stage} asks for {percentages(wanted)}.")
        if missing := [name for name in wanted if name not in own]:
            lines[-1] += f" Missing: {', '.join(missing)}. So it samples the shares above instead."
    return lines


def asked_for(params: Params) -> dict[str, dict[str, float]]:
    """The mixture of each training that has its own."""
    return {stage: wanted for stage, (_, wanted, _) in _trainings(params).items() if wanted}


def sampled(params: Params) -> list[dict[str, float]]:
    """The weights that each training really samples by."""
    return [params.mixture(wanted) for _, wanted, _ in _trainings(params).values()]


def require_training_data(params: Params) -> None:
    if not params.shares():
        remedy = "There is nothing to train on. Add it with `trackpipe data add NAME FOLDER --role train`."
        needed = ", ".join(sorted({name for wanted in asked_for(params).values() for name in wanted}))
        raise UserError(
            f"{remedy}\nThese settings ask for {needed}, and all are missing." if needed else remedy
        )


def multiply_adds(params: Params, stages: list[str]) -> float:
    """The work of the fine-tuned networks among these stages. The others' is too little to count.

    One that starts from a parent has steps that are sized to the data, and its own estimate.
    """
    training = sum(
        3 * _PAPER_SAMPLE_COST.get(stage, 0) * schedule.steps * schedule.batch
        for stage, (schedule, _, fine_tuned) in _trainings(params).items()
        if fine_tuned and stage in stages and not params.tracker(stage.partition("@")[2]).finetune.parent
    )
    rollouts = sum(
        _PAPER_FRAME_COST * block.rollout.rounds * block.rollout.frames * 4 / 3  # Validation adds a third.
        for name in params.gated
        if (block := params.tracker(name)).model.fine_tune and f"rollout@{name}" in stages
    )
    return training + rollouts


def cpu_cost(work: float) -> str | None:
    """Says how long so many multiply-adds would keep the CPU busy, if that is long and there is no GPU."""
    days = work and work / _multiply_adds_per_second() / 86400
    if days < DAYS_THAT_NEED_CONSENT:
        return None
    return None if _has_gpu() else f"There is no GPU. This run needs about {days:,.0f} days on this CPU."


def _has_gpu() -> bool:
    """Either way it takes seconds."""
    if not cluster.address():
        import torch

        return torch.cuda.is_available()
    from pipelines.compute import room
    from pipelines.services import ray_runtime

    ray_runtime.start()
    return room.uses_gpu(Compute())


def refuse_if_costly(work: float) -> None:
    if cost := cpu_cost(work):
        raise UserError(f"{cost} Cut its steps and frames with --set, or add --yes to start all the same.")


def percentages(weights: dict[str, float]) -> str:
    return ", ".join(f"{name} {weight / sum(weights.values()):.0%}" for name, weight in weights.items())


def _trainings(params: Params) -> dict[str, tuple[Schedule, Weights, bool]]:
    found = {}
    for name in params.trackers:
        block = params.tracker(name)
        found[f"train@{name}"] = block.training, block.sampling.datasets, block.model.fine_tune
        if name in params.gated:
            block = block.metricnet
            found[f"train_metricnet@{name}"] = block.training, block.datasets, block.model.fine_tune
    return found


def _multiply_adds_per_second() -> float:
    """Of a large float32 matrix product."""
    side = 2048
    matrix, began = np.ones((side, side), np.float32), time.perf_counter()
    np.matmul(matrix, matrix)
    return side**3 / (time.perf_counter() - began)
