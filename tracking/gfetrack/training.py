"""GFETrack's samples and losses."""

from functools import partial

import numpy as np
from torch import Tensor

from tracking.boxes import Array
from tracking.gfetrack.config import Settings
from tracking.gfetrack.network import GFENetwork
from tracking.gfetrack.tracker import search_view, template_view
from tracking.sampling.mixture import Mixture
from tracking.sampling.pairs import draw_pair
from tracking.training.task import Batch, Task


def task(settings: Settings) -> Task[Mixture]:
    model = settings.model
    network = GFENetwork(model, download=True)

    def sample(rng: np.random.Generator, mixture: Mixture) -> dict[str, Array]:
        pair = draw_pair(
            rng, mixture, settings.sampling, [settings.sampling.max_gap], partial(search_view, model)
        )
        [window] = pair.references
        template = window.cut(pair.augmenter.mirror(template_view(model, window.box)))
        return {"template": pair.augmenter.recolour(template), **pair.search}

    def losses(batch: Batch) -> dict[str, Tensor]:
        cells = network(network.encode(batch["template"]), batch["search"])
        return cells.losses(batch["box"], batch["positive"])

    return Task(network, sample, losses)
