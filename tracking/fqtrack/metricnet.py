"""MetricNet embeds a patch, so that views of one target lie close together."""

from functools import partial

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, softplus

from tracking.boxes import Array
from tracking.fqtrack.appearance import GREY, distractor_box, near_box, patch_view
from tracking.fqtrack.config import MetricModel
from tracking.nn.backbone import FrozenResNet, TunedResNet
from tracking.sampling.mixture import Mixture, nearby_windows
from tracking.store.index import Indexed
from tracking.store.window import Window
from tracking.training.task import Batch, Task

_IDENTITY_WIDTH = 512
_UNKNOWN = -100
"""cross_entropy ignores this class."""


class MetricNetwork(nn.Module):
    def __init__(self, settings: MetricModel, download: bool = False) -> None:
        super().__init__()
        name, tuned = settings.backbone, settings.fine_tune
        self.backbone = TunedResNet(name, download, dilated=False) if tuned else FrozenResNet(name, download)
        self.embedding = _projection(self.backbone.channels, settings.width, settings.width, tuned)

    def pooled(self, patches: Tensor) -> Tensor:
        return self.backbone(patches).mean(dim=(2, 3))

    def forward(self, patches: Tensor) -> Tensor:
        return self.embedding(self.pooled(patches))


def _projection(inputs: int, width: int, outputs: int, start_small: bool) -> nn.Sequential:
    first, last = nn.Linear(inputs, width, bias=False), nn.Linear(width, outputs, bias=False)
    if start_small:
        nn.init.normal_(last.weight, std=0.001)
    return nn.Sequential(first, nn.BatchNorm1d(width), nn.LeakyReLU(0.1), last)


def _sample(
    size: int, classes: dict[Indexed, int], rng: np.random.Generator, mixture: Mixture
) -> dict[str, Array]:
    """An anchor, the same target again, a distractor beside it, and another video's target."""

    def patch(window: Window, box: Array) -> Array:
        return window.cut(patch_view(box, size), GREY)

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
    shown = [classes.get(s, _UNKNOWN) if s else _UNKNOWN for s in (sequence, sequence, None, other)]
    return {"patches": np.stack(patches), "classes": np.array(shown)}


def task(settings: MetricModel, training: Mixture, download: bool = True) -> Task[Mixture]:
    network = MetricNetwork(settings, download)
    classes, identity = {}, None
    if settings.fine_tune:
        classes = {s: n for n, s in enumerate(s for source in training.sources for s in source.sequences)}
        identity = _projection(network.backbone.channels, _IDENTITY_WIDTH, len(classes), start_small=True)

    def losses(batch: Batch) -> dict[str, Tensor]:
        pooled = network.pooled(batch["patches"].flatten(0, 1))
        embeddings = network.embedding(pooled).float().unflatten(0, (-1, 4))
        same, distractor, other = (embeddings[:, 1:] - embeddings[:, :1]).norm(dim=-1).unbind(dim=1)
        terms = {
            "distractor": softplus(same - distractor).mean() / 2,
            "other": softplus(same - other).mean() / 2,
        }
        if identity and network.training:  # The held-out videos are none of its classes.
            logits = identity(pooled).float()
            known = cross_entropy(logits, batch["classes"].flatten(), reduction="sum")
            uniform = -logits[2::4].log_softmax(dim=1).mean(dim=1).sum()  # A distractor is no video's target.
            terms["identity"] = (known + uniform) / len(logits)
        return terms

    sample = partial(_sample, settings.patch_size, classes)
    return Task(
        network, sample, losses, slow=list(network.parameters()) if identity else [], scaffold=identity
    )
