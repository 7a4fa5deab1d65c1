"""What GFETrack trains on."""

from functools import partial

from torch import Tensor

from tracking.gfetrack import samples
from tracking.gfetrack.config import Settings
from tracking.gfetrack.network import GFENetwork
from tracking.sampling.mixture import Mixture
from tracking.training.pairs import pair_task
from tracking.training.task import Batch, Task


def task(settings: Settings, download: bool = True) -> Task[Mixture]:
    network = GFENetwork(settings.model, download)

    def forward(batch: Batch) -> Tensor:
        return network(network.encode(batch["template"], batch["label"]), batch["search"])

    sample = partial(samples.paper if settings.sampling.recipe == "paper" else samples.small, settings)
    return pair_task(network, network.head, sample, forward, list(network.backbone.parameters()))
