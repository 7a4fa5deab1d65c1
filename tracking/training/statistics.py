"""Batch norm's running statistics, which a step that is not finite would spoil for good."""

import torch
from torch import nn


class Statistics:
    """A copy of the buffers. There are hundreds, so each type is copied in one call."""

    def __init__(self, modules: nn.Module) -> None:
        buffers = list(modules.buffers())
        self._live = [[b for b in buffers if b.dtype == dtype] for dtype in {b.dtype for b in buffers}]
        self._kept = [[buffer.clone() for buffer in alike] for alike in self._live]

    def keep(self) -> None:
        for kept, live in zip(self._kept, self._live, strict=True):
            torch._foreach_copy_(kept, live)

    def restore(self) -> None:
        for kept, live in zip(self._kept, self._live, strict=True):
            torch._foreach_copy_(live, kept)
