"""The optimiser and the learning rates that a schedule asks for."""

import math
from itertools import product
from typing import Any

import torch
from torch import nn

from tracking.config import Schedule


def create(weights: list[nn.Parameter], slow: set[nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    """Each group has a `share` of the rate."""
    groups: list[dict[str, Any]] = [
        {
            "params": [w for w in weights if (w in slow) == is_slow and (w.ndim > 1) == is_matrix],
            "share": schedule.slow_rate if is_slow else 1.0,
            "weight_decay": schedule.weight_decay if is_matrix or schedule.decay_biases else 0.0,
        }
        for is_slow, is_matrix in product((False, True), (True, False))
    ]
    if schedule.optimiser == "adamw":
        return torch.optim.AdamW(groups, fused=True)
    return torch.optim.SGD(groups, momentum=0.9, nesterov=schedule.optimiser == "nesterov")


def align(optimiser: torch.optim.Optimizer) -> None:
    """Lays loaded moments out as their weights are. A GPU and a CPU differ, and fused steps don't check."""
    for weight, state in optimiser.state.items():
        for name, value in state.items():
            if value is not None and value.ndim > 1:
                state[name] = torch.empty_like(weight).copy_(value)


def rate_at(step: int, schedule: Schedule) -> float:
    warm = min(1.0, (step + 1) / max(1.0, schedule.warmup * schedule.steps))
    peak = schedule.first_rate + (schedule.rate - schedule.first_rate) * warm
    if schedule.drop_every:
        return peak * 0.1 ** (step // (schedule.drop_every * schedule.steps))
    held = schedule.cosine_from * schedule.steps
    cosine = math.cos(math.pi * max(0, step - held) / (schedule.steps - held))
    return schedule.last_rate + (peak - schedule.last_rate) * (1 + cosine) / 2
