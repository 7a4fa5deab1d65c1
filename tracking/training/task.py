"""A model's side of training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from tracking.boxes import Array
from tracking.training.curves import Point

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Task[Data]:
    network: nn.Module
    sample: Callable[[np.random.Generator, Data], dict[str, Array]]
    """Draws one sample from the training or the validation data. Feeders get it as a pickle."""
    losses: Callable[[Batch], dict[str, Tensor]]
    """Named terms, whose sum is minimised."""
    counts: Callable[[Batch], dict[str, Tensor]] = lambda _batch: {}
    """What each term is a mean over, if not over the samples."""
    slow: Sequence[nn.Parameter] = ()
    """The weights that learn at the schedule's `slow_rate`."""
    late: Sequence[nn.Parameter] = ()
    """The weights that are frozen until the schedule's `unfreeze_at`."""
    scaffold: nn.Module | None = None
    """Trains with the network, but is left out of its weights."""
    measure: Callable[[Data], Point] = lambda _held_out: {}
    """Further figures for the validation curve."""
    best_by: Callable[[Point], float] | None = None
    """End with the weights of the point where this is lowest, not with the last ones."""
