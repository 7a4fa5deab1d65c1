"""What FQTrack's main network trains on."""

from functools import partial

from torch import Tensor

from tracking.fqtrack import samples
from tracking.fqtrack.config import Settings
from tracking.fqtrack.network import FQNetwork
from tracking.sampling.mixture import Mixture
from tracking.training.pairs import pair_task
from tracking.training.task import Batch, Task


def task(settings: Settings, download: bool = True) -> Task[Mixture]:
    network = FQNetwork(settings.model, download)

    def forward(batch: Batch) -> Tensor:
        tokens = network.encode(batch["memory"].flatten(0, 1), batch["labels"].flatten(0, 1))
        return network(tokens.unflatten(0, batch["memory"].shape[:2]), batch["search"])

    sample = partial(samples.paper if settings.sampling.recipe == "paper" else samples.small, settings)
    return pair_task(network, network.head, sample, forward, network.encoders.slow, network.encoders.late)
