"""What FQTrack's main network trains on, and its losses."""

from functools import partial

from torch import Tensor

from tracking.fqtrack import samples
from tracking.fqtrack.config import Settings
from tracking.fqtrack.network import FQNetwork
from tracking.sampling.mixture import Mixture
from tracking.training.task import Batch, Task


def task(settings: Settings) -> Task[Mixture]:
    network = FQNetwork(settings.model, download=True)

    def losses(batch: Batch) -> dict[str, Tensor]:
        tokens = network.encode(batch["memory"].flatten(0, 1), batch["labels"].flatten(0, 1))
        out = network(tokens.unflatten(0, batch["memory"].shape[:2]), batch["search"])
        return network.head.losses(out, batch["box"], batch["positive"])

    return Task(
        network,
        partial(samples.paper if settings.sampling.recipe == "paper" else samples.small, settings),
        losses,
        counts=lambda batch: network.head.counts(batch["box"], batch["positive"]),
        slow=network.encoders.slow,
        late=network.encoders.late,
    )
