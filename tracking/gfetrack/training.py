"""What GFETrack trains on, and its losses."""

from functools import partial

from torch import Tensor

from tracking.gfetrack import samples
from tracking.gfetrack.config import Settings
from tracking.gfetrack.network import GFENetwork
from tracking.sampling.mixture import Mixture
from tracking.training.task import Batch, Task


def task(settings: Settings) -> Task[Mixture]:
    network = GFENetwork(settings.model, download=True)

    def losses(batch: Batch) -> dict[str, Tensor]:
        out = network(network.encode(batch["template"]), batch["search"])
        return network.head.losses(out, batch["box"], batch["positive"])

    return Task(
        network,
        partial(samples.paper if settings.sampling.recipe == "paper" else samples.small, settings),
        losses,
        counts=lambda batch: network.head.counts(batch["box"], batch["positive"]),
        slow=list(network.backbone.parameters()),
    )
