"""What the heads share."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from tracking.config import STRIDE, Model


class Head(nn.Module, ABC):
    """`forward` gives N×cells×cells×6 outputs. Boxes are in the search crop's pixels.

    In a negative pair `box` is another object than the target, and `positive` is false. Losses are
    worked out for every cell and then masked, because picking cells out would make a GPU wait.
    """

    points: Tensor

    def __init__(self, channels: int, model: Model) -> None:
        super().__init__()
        axis = model.search_size / 2 + STRIDE * (torch.arange(model.cells) - (model.cells - 1) / 2)
        self.register_buffer("points", torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1), False)

    @abstractmethod
    def decode(self, out: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's response and box."""

    @abstractmethod
    def losses(self, out: Tensor, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        """Each is a sum over the batch, divided by its count."""

    @abstractmethod
    def counts(self, box: Tensor, positive: Tensor) -> dict[str, Tensor]:
        """What each loss is divided by, or 1 if that is more. It depends only on the labels."""


def overlaps(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU of boxes that are given as left, top, right and bottom from the same point."""

    def area(distances: Tensor) -> Tensor:
        width, height = (distances[..., :2] + distances[..., 2:]).clamp(min=0).unbind(dim=-1)
        return width * height

    shared, hull = area(torch.minimum(a, b)), area(torch.maximum(a, b))
    union = area(a) + area(b) - shared
    iou = shared / union
    return iou, iou - (hull - union) / hull
