"""Telling a network where the box is in a reference crop, and how well a search crop matches it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from tracking.config import STRIDE

_CODE_WIDTH = 32
_CORRELATION_GAIN = 4
"""Brings cosines to the scale of the features beside them."""


def label_map(box: Tensor, cells: int, stride: int) -> Tensor:
    """How much of each cell a box covers, N×1×cells×cells."""
    edges = torch.arange(cells, device=box.device) * stride
    near, size = box[..., None].chunk(2, dim=1)
    covered = (torch.minimum(near + size, edges + stride) - torch.maximum(near, edges)).clamp(min=0) / stride
    return covered[:, None, 1, :, None] * covered[:, None, 0, None, :]


class Labeller(nn.Module):
    """Describes each cell of a reference crop by its place in the box."""

    def __init__(self, cells: int, width: int = _CODE_WIDTH) -> None:
        super().__init__()
        self.cells, self.width = cells, width
        self.code = nn.Sequential(nn.Linear(5, _CODE_WIDTH), nn.ReLU(), nn.Linear(_CODE_WIDTH, width))

    def forward(self, box: Tensor) -> tuple[Tensor, Tensor]:
        """For each token, a code of its distances from the box's edges, and how much of it the box covers."""
        axis = STRIDE * (torch.arange(self.cells, device=box.device) + 0.5)
        near = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1).flatten(0, 1) - box[:, None, :2]
        distances = torch.cat([near, box[:, None, 2:] - near], dim=-1) / (2 * STRIDE)
        cover = label_map(box, self.cells, STRIDE).flatten(2).mT
        return self.code(torch.cat([2 * cover, distances], dim=-1)), cover


def correlation(search: Tensor, reference: Tensor, cover: Tensor) -> Tensor:
    """The cosine of each search token with each reference token in the box: a channel for each of those.

    Attention's softmax forgets how good a match was. A head learns much faster if it is told.
    """
    return _CORRELATION_GAIN * normalize(search, dim=-1) @ (normalize(reference, dim=-1) * cover).mT
