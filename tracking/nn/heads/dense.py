"""Heads in which each cell says whether it is on the target, and how far the target's edges are."""

import math
from abc import abstractmethod
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from tracking.config import STRIDE, Model
from tracking.nn.heads.base import Head, overlaps

_BOX_LOSS_WEIGHT = 3

_entropy = partial(binary_cross_entropy_with_logits, reduction="none")


class _DistanceHead(Head):
    """Its outputs are the class and centreness logits, and the left, top, right and bottom distances."""

    @abstractmethod
    def _box_loss(self, found: Tensor, truth: Tensor) -> Tensor: ...

    def decode(self, out: Tensor) -> tuple[Tensor, Tensor]:
        near, far = out[..., 2:].chunk(2, dim=-1)
        return out[..., 0].sigmoid() * out[..., 1].sigmoid(), torch.cat([self.points - near, near + far], -1)

    def targets(self, box: Tensor, positive: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each cell's true distances, whether it is inside the box, and whether that is the target."""
        corner, size = box[:, None, None].chunk(2, dim=-1)
        near = self.points - corner
        truth = torch.cat([near, size - near], dim=-1)
        inside = (truth > 0).all(dim=-1)
        return truth, inside, inside & positive[:, None, None]

    def counts(self, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        _, inside, on_target = self.targets(box, positive)
        return {"focal": on_target.sum(), "centreness": inside.sum(), "box": on_target.sum()}

    def losses(self, out: Tensor, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        """The cells of a negative pair's object are background, and the rest of its cells are ignored."""
        truth, inside, on_target = self.targets(box, positive)
        truth = truth.where(inside[..., None], 1)
        terms = {
            "focal": _focal(out[..., 0], on_target.float()) * (inside | positive[:, None, None]),
            "centreness": _entropy(out[..., 1], centreness(truth)) * inside,
            "box": _BOX_LOSS_WEIGHT * self._box_loss(out[..., 2:], truth) * on_target,
        }
        return {name: terms[name].sum() / n.clamp(min=1) for name, n in self.counts(box, positive).items()}


class DenseHead(_DistanceHead):
    """One short tower with batch norm, which learns in a few thousand steps."""

    def __init__(self, channels: int, model: Model) -> None:
        super().__init__(channels, model)
        width = model.head.width
        self.tower = nn.Sequential(
            *(
                nn.Sequential(
                    nn.Conv2d(size, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU()
                )
                for size in [channels] + [width] * (model.head.depth - 1)
            )
        )
        self.outputs = nn.Linear(width, 6)
        nn.init.normal_(self.outputs.weight, std=0.01)
        self.outputs.bias = nn.Parameter(torch.tensor([-math.log(15), 0, 0, 0, 0, 0]))

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.tower(features).permute(0, 2, 3, 1)
        with torch.autocast(hidden.device.type, enabled=False):
            out = self.outputs(hidden.float())
        return torch.cat([out[..., :2], 2 * STRIDE * out[..., 2:].clamp(-6, 6).exp()], dim=-1)

    def _box_loss(self, found: Tensor, truth: Tensor) -> Tensor:
        return 1 - overlaps(found, truth)[1]


class TowersHead(_DistanceHead):
    """FQTrack's own: a tower for the scores and one for the box, normalised only at their outputs."""

    def __init__(self, channels: int, model: Model) -> None:
        super().__init__(channels, model)
        width = model.head.width
        self.towers = nn.ModuleList(_plain_tower(channels, width, model.head.depth) for _ in range(2))
        self.outputs = nn.ModuleList(nn.Conv2d(width, count, 1) for count in (2, 4))
        self.norm = nn.BatchNorm2d(6)
        nn.init.constant_(self.norm.bias[:1], -math.log(99))
        self.gain, self.offset = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros(()))

    def forward(self, features: Tensor) -> Tensor:
        hidden = [tower(features) for tower in self.towers]
        with torch.autocast(features.device.type, enabled=False):
            out = torch.cat(
                [output(h.float()) for output, h in zip(self.outputs, hidden, strict=True)], dim=1
            )
            out = self.norm(out).permute(0, 2, 3, 1)
        exponents = (self.gain * out[..., 2:] + self.offset).clamp(-20, 20)  # No mask hides an infinity.
        return torch.cat([out[..., :2], STRIDE * exponents.exp()], dim=-1)

    def _box_loss(self, found: Tensor, truth: Tensor) -> Tensor:
        return -(overlaps(found, truth)[0] + 1e-6).log()


def _plain_tower(channels: int, width: int, depth: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for size in [channels] + [width] * (depth - 1):
        conv = nn.Conv2d(size, width, 3, padding=1)
        nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
        layers += [conv, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def _focal(logits: Tensor, targets: Tensor) -> Tensor:
    return (0.25 + 0.5 * targets) * (logits.sigmoid() - targets) ** 2 * _entropy(logits, targets)


def centreness(distances: Tensor) -> Tensor:
    near, far = distances.chunk(2, dim=-1)
    return (torch.minimum(near, far) / torch.maximum(near, far)).prod(dim=-1).sqrt()
