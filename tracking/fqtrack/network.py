"""FQTrack's main network: it encodes memory frames, and reads them to find the target in a query."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from tracking.config import STRIDE
from tracking.fqtrack.config import FQModel, Settings
from tracking.fqtrack.evaluator import QualityEvaluator
from tracking.fqtrack.metricnet import MetricNetwork
from tracking.nn.backbone import Backbone
from tracking.nn.head import Cells, DenseHead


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
    """What each query token finds in the memory, whose tokens are both keys and values."""
    keys = memory[:, None]
    return scaled_dot_product_attention(query[:, None], keys, keys)[:, 0]


def label_map(box: Tensor, cells: int) -> Tensor:
    """How much of each cell a box covers, N×1×cells×cells."""
    edges = torch.arange(cells, device=box.device) * STRIDE
    near, size = box[..., None].chunk(2, dim=1)
    covered = (torch.minimum(near + size, edges + STRIDE) - torch.maximum(near, edges)).clamp(min=0) / STRIDE
    return covered[:, None, 1, :, None] * covered[:, None, 0, None, :]


class FQNetwork(nn.Module):
    def __init__(self, settings: FQModel, download: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(settings.backbone, download)
        self.memory_neck, self.query_neck = (
            nn.Sequential(
                nn.Conv2d(self.backbone.channels, settings.width, 1, bias=False),
                nn.BatchNorm2d(settings.width),
            )
            for _ in range(2)
        )
        # Equal necks match like with like from the first step, which a short training needs.
        self.query_neck.load_state_dict(self.memory_neck.state_dict())
        self.label = nn.Conv2d(1, settings.width, 5, padding=2, bias=False)
        self.ema = EMA(settings.width, settings.ema_groups)
        self.head = DenseHead(3 * settings.width, settings.head)

    def encode(self, crops: Tensor, box: Tensor) -> Tensor:
        """Memory tokens of frames, given where the target is in each crop."""
        features = self.memory_neck(self.backbone(crops))
        features = features + self.label(label_map(box, features.shape[-1]))
        # EMA's gates start at a half, which would flatten the read's softmax.
        return 2 * self.ema(features).flatten(2).mT

    def forward(self, memory: Tensor, crops: Tensor) -> Cells:
        """The memory is N×frames×tokens×width, and starts with the first frame.

        That frame is also read on its own, as its box is the only true one. In a single read the recent
        frames, which look more like the query, would take all the attention, and their errors would grow.
        """
        features = self.query_neck(self.backbone(crops))
        query = features.flatten(2).mT
        reads = [read_memory(tokens, query) for tokens in (memory[:, 0], memory.flatten(1, 2))]
        return self.head(torch.cat([*reads, query], dim=-1).mT.unflatten(2, features.shape[2:]))

    def locate(self, memory: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        return self(memory, crops).decode()


def ungated_networks(settings: Settings) -> dict[str, nn.Module]:
    """What a rollout needs: all but the evaluator, which is trained on it."""
    return {"tracker": FQNetwork(settings.model), "metricnet": MetricNetwork(settings.metricnet.model)}


def networks(settings: Settings) -> dict[str, nn.Module]:
    if not settings.gated:
        return {"tracker": FQNetwork(settings.model)}
    return ungated_networks(settings) | {"evaluator": QualityEvaluator(settings.evaluator.model)}
