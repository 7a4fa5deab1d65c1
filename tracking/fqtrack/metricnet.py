"""MetricNet embeds a patch, so that views of one target lie close together."""

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import softplus

from tracking import boxes
from tracking.boxes import Array
from tracking.fqtrack.appearance import GREY, near_box, patch_view
from tracking.fqtrack.config import MetricModel
from tracking.nn.backbone import Backbone
from tracking.sampling.mixture import Mixture, nearby_windows
from tracking.store.shard import Window
from tracking.training.task import Batch, Task


class MetricNetwork(nn.Module):
    def __init__(self, settings: MetricModel, download: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(settings.backbone, download)
        self.embedding = nn.Sequential(
            nn.Linear(self.backbone.channels, settings.width, bias=False),
            nn.BatchNorm1d(settings.width),
            nn.LeakyReLU(0.1),
            nn.Linear(settings.width, settings.width, bias=False),
        )

    def forward(self, patches: Tensor) -> Tensor:
        return self.embedding(self.backbone(patches).mean(dim=(2, 3)))


def distractor_box(box: Array, rng: np.random.Generator) -> Array:
    """A box of the same size beside the target. A shift of 0.55 sizes on one axis leaves an IoU under 0.3."""
    shift = rng.permutation([rng.uniform(0.55, 2), rng.uniform(0, 2)]) * rng.choice([-1, 1], 2)
    return boxes.around(boxes.centre(box) + shift * box[2:], box[2:])


def task(settings: MetricModel) -> Task[Mixture]:
    network = MetricNetwork(settings, download=True)

    def patch(window: Window, box: Array) -> Array:
        return (
            patch_view(box, settings.patch_size)
            .through(window.region, window.pixels)
            .cut(window.pixels, GREY)
        )

    def sample(rng: np.random.Generator, mixture: Mixture) -> dict[str, Array]:
        source = mixture.pick(rng)
        sequence = source.pick(rng)
        anchor, same = nearby_windows(rng, sequence, np.inf)
        patches = [patch(window, near_box(window.box, rng, 1.2)) for window in (anchor, same)]
        patches.append(patch(same, distractor_box(same.box, rng)))
        if other := source.pick_other(rng, sequence):
            [window] = nearby_windows(rng, other)
            patches.append(patch(window, near_box(window.box, rng, 1.2)))
        else:
            patches.append(patch(anchor, distractor_box(anchor.box, rng)))
        return {"patches": np.stack(patches)}

    def losses(batch: Batch) -> dict[str, Tensor]:
        embeddings = network(batch["patches"].flatten(0, 1)).float().unflatten(0, (-1, 4))
        same, distractor, other = (embeddings[:, 1:] - embeddings[:, :1]).norm(dim=-1).unbind(dim=1)
        return {
            "distractor": softplus(same - distractor).mean() / 2,
            "other": softplus(same - other).mean() / 2,
        }

    return Task(network, sample, losses)
