"""InceptionV3's blocks, rearranged for an exported graph. They don't train."""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tracking.fqtrack.encoders import InceptionTrunk

Margins = tuple[int, ...]
"""The rows and the columns at each edge that nothing needs."""


def fold(trunk: InceptionTrunk) -> None:
    """In place. The last block takes over the trim."""
    blocks = [(name, block) for name, block in trunk.mixed.named_children() if hasattr(block, "branch_pool")]
    for name, block in blocks:
        trunk.mixed.set_submodule(name, _Block(block, trunk.trim if block is blocks[-1][1] else 0))
    trunk.trim = 0


class _Block(nn.Module):
    """It works out no cell that is trimmed. And it pools after the projection, on far fewer channels."""

    def __init__(self, block: Any, trim: int) -> None:
        super().__init__()
        *layers, (_, pooled) = block.named_children()
        self.branches, self.margins = nn.ModuleList(), list[Margins]()
        for _, named in groupby(layers, lambda layer: layer[0].partition("_")[0]):
            self.branches.append(branch := nn.Sequential(*(layer for _, layer in named)))
            margins: Margins = (trim, trim)
            for conv in reversed([layer for layer in branch.modules() if isinstance(layer, nn.Conv2d)]):
                margins, conv.padding = _narrowed(margins, conv.padding)
            self.margins.append(margins)
        self.projection = fuse_conv_bn_eval(pooled.conv, pooled.bn)
        assert self.projection.bias is not None
        self.bias, self.projection.bias = nn.Buffer(self.projection.bias[:, None, None].clone()), None
        self.pool_margins, self.pool_padding = _narrowed((trim, trim), (1, 1))

    def forward(self, x: Tensor) -> Tensor:
        outputs = [branch(_within(x, own)) for branch, own in zip(self.branches, self.margins, strict=True)]
        pooled = avg_pool2d(self.projection(_within(x, self.pool_margins)), 3, 1, self.pool_padding)
        return torch.cat([*outputs, (pooled + self.bias).relu()], dim=1)


def _narrowed(unneeded: Margins, padding: Any) -> tuple[Margins, Any]:
    """The margins of a layer's input, and the padding with which it gives just the needed outputs."""
    spare = [margin - reach for margin, reach in zip(unneeded, padding, strict=True)]
    return tuple(max(cells, 0) for cells in spare), tuple(max(-cells, 0) for cells in spare)


def _within(x: Tensor, margins: Margins) -> Tensor:
    rows, columns = (slice(margin, -margin or None) for margin in margins)
    return x[..., rows, columns]
