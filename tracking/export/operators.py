"""ONNX forms of PyTorch's operators that run faster than the exporter's own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from onnxscript import ir, opset20

op: Any = opset20  # Its annotations are for scripts, and fit no traced value.

OPSET = op.version
WIDE = 256
"""From this width of a head on, the products are most of an attention's cost."""


def translations(free_axes: bool) -> dict[Callable[..., Any], Callable[..., Any]]:
    aten: Any = torch.ops.aten
    unfused = {aten.scaled_dot_product_attention.default: _attention} if free_axes else {}
    return {aten.pixel_unshuffle.default: _pixel_unshuffle, **unfused}


def _pixel_unshuffle(self: Any, downscale_factor: int) -> Any:
    """As a convolution that picks pixels. Reshaping is slower, because it reorders the channels in memory."""
    channels, block = self.shape[1], [downscale_factor] * 2
    picks = np.eye(channels * downscale_factor**2, dtype=np.float32).reshape(-1, channels, *block)
    return op.Conv(self, op.Constant(value=ir.tensor(picks)), strides=block)


def _attention(query: Any, key: Any, value: Any) -> Any:
    """A wide one has its softmax spelt out, because OpenVINO's fused kernel is slow on a free axis."""
    scaled = op.Mul(query, op.Constant(value_float=query.shape[-1] ** -0.5))
    if query.shape[-1] < WIDE:
        return op.MatMul(op.Softmax(op.MatMul(scaled, _transposed(key))), value)
    scores = op.MatMul(key, _transposed(scaled))
    weights = op.Exp(op.Sub(scores, op.ReduceMax(scores, [-2])))
    return op.Div(op.MatMul(_transposed(weights), value), _transposed(op.ReduceSum(weights, [-2])))


def _transposed(heads: Any) -> Any:
    return op.Transpose(heads, perm=[0, 1, 3, 2])
