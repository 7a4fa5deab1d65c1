"""What it trains on."""

from functools import partial

import numpy as np
from torch import Tensor

from tracking.boxes import Array
from tracking.sampling.mixture import Mixture
from tracking.sampling.pairs import draw_pair
from tracking.training.pairs import pair_task
from tracking.training.task import Batch, Task

from .config import Settings
from .network import Siamese
from .tracker import search_view, template_view


def _sample(settings: Settings, rng: np.random.Generator, mixture: Mixture) -> dict[str, Array]:
    model, sampling = settings.model, settings.sampling
    pair = draw_pair(rng, mixture, sampling, [sampling.max_gap], partial(search_view, model))
    [window] = pair.references
    return {"template": window.cut(pair.augmenter.reflect(template_view(model, window.box))), **pair.search}


def task(settings: Settings, download: bool = True) -> Task[Mixture]:
    network = Siamese(settings.model, download)

    def forward(batch: Batch) -> Tensor:
        return network(network.encode(batch["template"]), batch["search"])

    return pair_task(network, network.head, partial(_sample, settings), forward, slow=[])
