"""What a run tells the user about its trainings, before it starts them."""

import time

import numpy as np

from pipelines.workspace.params import Params
from tracking.config import Schedule, Weights

DAYS_THAT_NEED_CONSENT = 1

# Multiply-adds for one sample of each paper-size network, forwards. Backwards costs twice as much.
_PAPER_SAMPLE_COST = {"train@fqtrack": 64e9, "train@gfetrack": 25e9, "train_metricnet@fqtrack": 4.5e9}
_PAPER_FRAME_COST = 40e9


def mixtures(params: Params) -> list[str]:
    """The shares of the training samples, and the datasets that a training asks for in vain."""
    own = params.shares()
    lines = [f"Shares of training samples: {_percentages(own)}."]
    for stage, (_, wanted, _) in _trainings(params).items():
        if wanted:
            lines.append(f"{stage} asks for {_percentages(wanted)}.")
            if missing := [name for name in wanted if name not in own]:
                lines[-1] += f" Missing: {', '.join(missing)}. So it samples the shares above instead."
    return lines


def asked_for(params: Params) -> list[str]:
    return sorted({name for _, wanted, _ in _trainings(params).values() for name in wanted or ()})


def cpu_cost(params: Params, stages: list[str]) -> str | None:
    """Says how long the fine-tuned networks among these stages would keep the CPU busy, if that is long."""
    training = sum(
        3 * _PAPER_SAMPLE_COST.get(stage, 0) * schedule.steps * schedule.batch
        for stage, (schedule, _, fine_tuned) in _trainings(params).items()
        if fine_tuned and stage in stages
    )
    rollouts = sum(
        _PAPER_FRAME_COST * params.tracker(name).rollout.frames * 4 / 3  # Validation gets a third more.
        for name in params.gated
        if params.tracker(name).model.fine_tune and f"rollout@{name}" in stages
    )
    if not training + rollouts:
        return None
    import torch  # Takes seconds.

    has_gpu = torch.cuda.is_available()
    days = (rollouts if has_gpu else training + rollouts) / _multiply_adds_per_second() / 86400
    what = (
        "Rollouts don't use the GPU, and need up to" if has_gpu else "There is no GPU. This run needs about"
    )
    return f"{what} {days:,.0f} days on this CPU." if days >= DAYS_THAT_NEED_CONSENT else None


def _trainings(params: Params) -> dict[str, tuple[Schedule, Weights, bool]]:
    found = {}
    for name in params.trackers:
        block = params.tracker(name)
        found[f"train@{name}"] = block.training, block.sampling.datasets, block.model.fine_tune
        if name in params.gated:
            block = block.metricnet
            found[f"train_metricnet@{name}"] = block.training, block.datasets, block.model.fine_tune
    return found


def _percentages(weights: dict[str, float]) -> str:
    return ", ".join(f"{name} {weight / sum(weights.values()):.0%}" for name, weight in weights.items())


def _multiply_adds_per_second(side: int = 2048) -> float:
    """Of a large float32 matrix product."""
    matrix, began = np.ones((side, side), np.float32), time.perf_counter()
    np.matmul(matrix, matrix)
    return side**3 / (time.perf_counter() - began)
