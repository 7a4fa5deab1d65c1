"""The task of every tracker's main network: its head's losses, on a search crop and its box."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor, nn

from tracking.boxes import Array
from tracking.nn.heads.base import Head
from tracking.sampling.mixture import Mixture
from tracking.training.task import Batch, Task


def pair_task(
    network: nn.Module,
    head: Head,
    sample: Callable[[np.random.Generator, Mixture], dict[str, Array]],
    forward: Callable[[Batch], Tensor],
    slow: Sequence[nn.Parameter],
    late: Sequence[nn.Parameter] = (),
) -> Task[Mixture]:
    """`forward` gives the head's outputs for a batch."""
    return Task(
        network,
        sample,
        losses=lambda batch: head.losses(forward(batch), batch["box"], batch["positive"]),
        counts=lambda batch: head.counts(batch["box"], batch["positive"]),
        slow=slow,
        late=late,
    )
