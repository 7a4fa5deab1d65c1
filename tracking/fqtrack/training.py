"""The samples and losses of FQTrack's main network."""

from functools import partial

import numpy as np
from torch import Tensor

from tracking import boxes
from tracking.boxes import Array
from tracking.fqtrack.config import Settings
from tracking.fqtrack.metricnet import distractor_box
from tracking.fqtrack.network import FQNetwork
from tracking.fqtrack.tracker import memory_view, search_view
from tracking.sampling.mixture import Mixture
from tracking.sampling.pairs import draw_pair
from tracking.training.task import Batch, Task


def task(settings: Settings) -> Task[Mixture]:
    model, sampling = settings.model, settings.sampling
    network = FQNetwork(model, download=True)

    def sample(rng: np.random.Generator, mixture: Mixture) -> dict[str, Array]:
        recent = sampling.max_gap ** rng.random(sampling.memory_frames - 1)
        pair = draw_pair(rng, mixture, sampling, [sampling.max_gap, *recent], partial(search_view, model))
        faulty = rng.random() < sampling.memory_faults
        crops, labels = [], []
        for index, window in enumerate(pair.references):
            # In tracking only the first box is the truth. The others are the tracker's own, errors included.
            noise = sampling.memory_noise if index else 0
            believed = boxes.jitter(window.box, rng, shift=noise, scale=noise)
            if index and faulty:
                believed = distractor_box(believed, rng)
            view = pair.augmenter.mirror(memory_view(model, believed))
            crops.append(pair.augmenter.recolour(window.cut(view)))
            labels.append(view.to_crop(believed))
        return {"memory": np.stack(crops), "labels": np.array(labels, dtype=np.float32), **pair.search}

    def losses(batch: Batch) -> dict[str, Tensor]:
        tokens = network.encode(batch["memory"].flatten(0, 1), batch["labels"].flatten(0, 1))
        cells = network(tokens.unflatten(0, (-1, sampling.memory_frames)), batch["search"])
        return cells.losses(batch["box"], batch["positive"])

    return Task(network, sample, losses)
