"""GFETrack's own head: each token says whether it is on the target, and where in the crop the target is."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tracking.config import Model
from tracking.nn.heads.base import Head, overlaps

_BACKGROUND_WEIGHT = 1 / 16
_LOSS_WEIGHTS = {"class": 8.3, "l1": 5, "giou": 2}


class MLPHead(Head):
    """Its outputs are the logits of background and target, and centre and size as shares of the crop."""

    def __init__(self, channels: int, model: Model) -> None:
        super().__init__(channels, model)
        self.size, self.cells = model.search_size, model.cells
        self.norm = nn.LayerNorm(channels)
        self.classes, self.boxes = (_mlp(channels, model.head.width, model.head.depth, n) for n in (2, 4))

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            tokens = self.norm(features.permute(0, 2, 3, 1).float())
            return torch.cat([self.classes(tokens), self.boxes(tokens).sigmoid()], dim=-1)

    def decode(self, out: Tensor) -> tuple[Tensor, Tensor]:
        centre, size = (self.size * out[..., 2:]).chunk(2, dim=-1)
        return out[..., :2].softmax(dim=-1)[..., 1], torch.cat([centre - size / 2, size], dim=-1)

    def on_target(self, box: Tensor, positive: Tensor) -> Tensor:
        """The cells inside the box, and at least one."""
        near, size = (box * self.cells / self.size)[..., None].chunk(2, dim=1)
        first = near.ceil().clamp(0, self.cells - 1)
        index = torch.arange(self.cells, device=box.device)
        columns, rows = ((first <= index) & (index < (near + size).ceil().maximum(first + 1))).unbind(dim=1)
        return rows[:, :, None] & columns[:, None, :] & positive[:, None, None]

    def counts(self, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        on_target = self.on_target(box, positive)
        count = on_target.sum()
        return {"class": count + _BACKGROUND_WEIGHT * (~on_target).sum(), "l1": count, "giou": count}

    def losses(self, out: Tensor, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        on_target = self.on_target(box, positive)
        corner, size = (box / self.size)[:, None, None].chunk(2, dim=-1)
        found, truth = out[..., 2:], torch.cat([corner + size / 2, size], dim=-1)
        entropy = cross_entropy(out[..., :2].movedim(-1, 1), on_target.long(), reduction="none")
        terms = {
            "class": entropy.where(on_target, _BACKGROUND_WEIGHT * entropy),
            "l1": (found - truth).abs().sum(dim=-1) * on_target,
            "giou": (1 - overlaps(_from_origin(found), _from_origin(truth))[1]) * on_target,
        }
        counts = self.counts(box, positive)
        return {
            name: weight * terms[name].sum() / counts[name].clamp(min=1)
            for name, weight in _LOSS_WEIGHTS.items()
        }


def _mlp(channels: int, width: int, depth: int, outputs: int) -> nn.Sequential:
    sizes = [channels] + [width] * (depth - 1)
    hidden = (layer for size in sizes[:-1] for layer in (nn.Linear(size, width), nn.ReLU()))
    return nn.Sequential(*hidden, nn.Linear(sizes[-1], outputs))


def _from_origin(boxes: Tensor) -> Tensor:
    centre, size = boxes.chunk(2, dim=-1)
    return torch.cat([size / 2 - centre, size / 2 + centre], dim=-1)
