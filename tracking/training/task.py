"""A model's side of training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from torch import Tensor, nn

from tracking.boxes import Array

Data = TypeVar("Data")
Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Task(Generic[Data]):
    network: nn.Module
    sample: Callable[[np.random.Generator, Data], dict[str, Array]]
    """Draws one sample from the training or the validation data."""
    losses: Callable[[Batch], dict[str, Tensor]]
    """Named terms, whose sum is minimised."""
    keep_best: bool = False
    """End with the weights of the lowest validation loss, not with the last ones."""
