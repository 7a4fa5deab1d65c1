"""FQTrack's main network: it encodes memory frames, and reads them to find the target in a query."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from tracking.config import STRIDE
from tracking.fqtrack.config import FQModel, Settings
from tracking.fqtrack.encoders import FrozenEncoders, InceptionEncoders
from tracking.fqtrack.evaluator import QualityEvaluator
from tracking.fqtrack.metricnet import MetricNetwork
from tracking.nn import heads
from tracking.nn.matching import Labeller, correlation


class EMA(nn.Module):
    """Efficient multi-scale attention: one spatial gate for each group of channels."""

    def __init__(self, channels: int, groups: int) -> None:
        super().__init__()
        self.width = channels // groups
        self.across = nn.Conv2d(self.width, self.width, 1)
        self.local = nn.Conv2d(self.width, self.width, 3, padding=1)
        self.norm = nn.GroupNorm(self.width, self.width)

    def forward(self, features: Tensor) -> Tensor:
        x = features.reshape(-1, self.width, *features.shape[2:])
        rows, columns = (self.across(x.mean(dim=axis, keepdim=True)).sigmoid() for axis in (3, 2))
        u, v = self.norm(x * rows * columns), self.local(x)
        p, q = (branch.mean(dim=(2, 3), keepdim=True).softmax(dim=1) for branch in (u, v))
        return (x * (p * v + q * u).sum(dim=1, keepdim=True).sigmoid()).reshape(features.shape)


def read_memory(memory: Tensor, query: Tensor) -> Tensor:
    """What each query token finds in the memory, whose tokens are values and, as far as it is wide, keys."""
    values = memory[:, None]
    return scaled_dot_product_attention(query[:, None], values[..., : query.shape[-1]], values)[:, 0]


class FQNetwork(nn.Module):
    def __init__(self, settings: FQModel, download: bool = False) -> None:
        super().__init__()
        self.anchor = settings.anchor
        self.encoders = (InceptionEncoders if settings.fine_tune else FrozenEncoders)(settings, download)
        self.ema = EMA(settings.width, settings.ema_groups) if settings.ema else None
        self.labeller = Labeller(settings.memory_size // STRIDE) if settings.correlate else None
        read = settings.width + (self.labeller.width + self.labeller.cells**2 if self.labeller else 0)
        self.head = heads.create((1 + settings.anchor) * read + settings.width, settings)

    def encode(self, crops: Tensor, box: Tensor) -> Tensor:
        """Memory tokens, given where the target is in each crop. The labeller's channels come last."""
        features = self.encoders.memory(crops, box)
        tokens = (self.encoders.ema_gain * self.ema(features) if self.ema else features).flatten(2).mT
        return torch.cat([tokens, *self.labeller(box)], dim=-1) if self.labeller else tokens

    def forward(self, memory: Tensor, crops: Tensor) -> Tensor:
        """The memory is N×frames×tokens×width, and starts with the first frame.

        As the anchor that frame is also read on its own, since its box is the only true one. In a single
        read the recent frames, which look more like the query, take all the attention, and their errors grow.
        """
        features = self.encoders.query(crops)
        query = features.flatten(2).mT
        reads = (self._read(frames, query) for frames in [memory[:, :1]] * self.anchor + [memory])
        return self.head(torch.cat([*reads, query], dim=-1).mT.unflatten(2, features.shape[2:]))

    def _read(self, frames: Tensor, query: Tensor) -> Tensor:
        if not self.labeller:
            return read_memory(frames.flatten(1, 2), query)
        mean = frames.mean(dim=1)  # Every crop is centred on the target, so their cells line up.
        matches = correlation(query, mean[..., : query.shape[-1]], cover=mean[..., -1:])
        return torch.cat([read_memory(frames.flatten(1, 2)[..., :-1].contiguous(), query), matches], dim=-1)

    def locate(self, memory: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        return self.head.decode(self(memory, crops))


def ungated_networks(settings: Settings) -> dict[str, nn.Module]:
    """What the first rollouts need: all but the evaluator, which is trained on them."""
    return {"tracker": FQNetwork(settings.model), "metricnet": MetricNetwork(settings.metricnet.model)}


def networks(settings: Settings) -> dict[str, nn.Module]:
    if not settings.gated:
        return {"tracker": FQNetwork(settings.model)}
    return ungated_networks(settings) | {"evaluator": QualityEvaluator(settings.evaluator.model)}
