"""The dense head: each cell says whether it is on the target, and how far the target's edges are."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from tracking.config import STRIDE, Head

_TYPICAL_DISTANCE = 2 * STRIDE
_BOX_LOSS_WEIGHT = 3


def conv_block(channels_in: int, channels_out: int, kernel: int) -> nn.Sequential:
    conv = nn.Conv2d(channels_in, channels_out, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(channels_out), nn.ReLU())


class Cells(NamedTuple):
    """The head's output, on an N×H×W grid."""

    on_target: Tensor
    centreness: Tensor
    distances: Tensor
    """Left, top, right and bottom, in the crop's pixels."""

    def points(self) -> Tensor:
        axis = (torch.arange(self.on_target.shape[-1], device=self.on_target.device) + 0.5) * STRIDE
        return torch.stack(torch.meshgrid(axis, axis, indexing="xy"), dim=-1)

    def decode(self) -> tuple[Tensor, Tensor]:
        """Each cell's response and box."""
        near, far = self.distances.chunk(2, dim=-1)
        response = self.on_target.sigmoid() * self.centreness.sigmoid()
        return response, torch.cat([self.points() - near, near + far], dim=-1)

    def losses(self, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        """In a negative pair `box` is another object: its cells are background, and the rest are ignored."""
        corner, size = box[:, None, None].chunk(2, dim=-1)
        near = self.points() - corner
        truth = torch.cat([near, size - near], dim=-1)
        inside = (truth > 0).all(dim=-1)
        positive = positive[:, None, None]
        on_target = inside & positive
        count = on_target.sum().clamp(min=1)
        centreness = binary_cross_entropy_with_logits(
            self.centreness[inside], _centreness(truth[inside]), reduction="sum"
        )
        return {
            "focal": _focal(self.on_target, on_target.float())[inside | positive].sum() / count,
            "centreness": centreness / inside.sum().clamp(min=1),
            "box": _BOX_LOSS_WEIGHT * (1 - _giou(self.distances[on_target], truth[on_target])).sum() / count,
        }


class DenseHead(nn.Module):
    def __init__(self, channels: int, settings: Head) -> None:
        super().__init__()
        inputs = [channels] + [settings.width] * (settings.depth - 1)
        self.tower = nn.Sequential(*(conv_block(width, settings.width, 3) for width in inputs))
        self.outputs = nn.Linear(settings.width, 6)
        nn.init.normal_(self.outputs.weight, std=0.01)
        self.outputs.bias = nn.Parameter(torch.tensor([-math.log(15), 0, 0, 0, 0, 0]))

    def forward(self, features: Tensor) -> Cells:
        hidden = self.tower(features).permute(0, 2, 3, 1)
        with torch.autocast(hidden.device.type, enabled=False):
            out = self.outputs(hidden.float())
        return Cells(out[..., 0], out[..., 1], _TYPICAL_DISTANCE * out[..., 2:].clamp(-6, 6).exp())


def _focal(logits: Tensor, targets: Tensor) -> Tensor:
    entropy = binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return (0.25 + 0.5 * targets) * (logits.sigmoid() - targets) ** 2 * entropy


def _centreness(distances: Tensor) -> Tensor:
    near, far = distances.chunk(2, dim=-1)
    return (torch.minimum(near, far) / torch.maximum(near, far)).prod(dim=-1).sqrt()


def _giou(a: Tensor, b: Tensor) -> Tensor:
    """Generalised IoU of boxes that are given as distances from the same point."""

    def area(distances: Tensor) -> Tensor:
        return (distances[:, :2] + distances[:, 2:]).prod(dim=-1)

    shared, hull = area(torch.minimum(a, b)), area(torch.maximum(a, b))
    union = area(a) + area(b) - shared
    return shared / union - (hull - union) / hull
