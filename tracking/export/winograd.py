"""Winograd's convolution in standard operators: the same result from under half the multiplications.

Neither OpenVINO nor ONNX Runtime uses it on a CPU by itself.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from tracking.boxes import Array

_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5, 4)
"""Where the polynomials are evaluated, beside infinity. Each further one costs accuracy."""
_TILES = {1: (1,), 3: (4, 5), 5: (4,), 7: (3,)}
"""The outputs that one tile may give along an axis, by the kernel's length."""
_MIN_WEIGHTS, _MIN_PIXELS = 50_000, 24 * 24
"""With fewer weights, or on a smaller image, the transforms cost about what they save."""


def pays(conv: nn.Conv2d, shape: tuple[int, ...]) -> bool:
    count, _, height, width = shape
    fits = count == conv.groups == 1 and conv.stride == (1, 1) and set(conv.kernel_size) <= set(_TILES)
    wide = conv.weight.numel() >= _MIN_WEIGHTS
    return fits and wide and height * width >= _MIN_PIXELS and conv.kernel_size != (1, 1)


def _transforms(tile: int, taps: int) -> tuple[Array, Array, Array]:
    """Toom and Cook's matrices along one axis: for the inputs, the kernel and the outputs."""
    span = tile + taps - 1

    def evaluation(terms: int) -> Array:
        return np.vstack([np.vander(_POINTS[: span - 1], terms, increasing=True), np.eye(terms)[-1]])

    return np.linalg.inv(evaluation(span)).T, evaluation(taps), evaluation(tile).T


class _Axis:
    """How one axis is cut into tiles. With a dilation of d, it is d interleaved axes."""

    def __init__(self, size: int, taps: int, padding: int, dilation: int) -> None:
        self.outputs = size + 2 * padding - dilation * (taps - 1)

        def starts(tile: int) -> Array:
            return np.add.outer(np.arange(0, self.outputs, tile * dilation), np.arange(dilation)).ravel()

        tile = min(_TILES[taps], key=lambda tile: len(starts(tile)) * (tile + taps - 1))
        self.transforms = _transforms(tile, taps)
        self.reads = np.add.outer(dilation * np.arange(tile + taps - 1), starts(tile)) - padding
        self.writes = np.add.outer(dilation * np.arange(tile), starts(tile))


def _grid(rows: Array, columns: Array, height: int, width: int) -> Array:
    """Flat indices of pixels, by their place in a tile and then by tile. One past the last is outside."""
    y, x = rows[:, None, :, None], columns[None, :, None, :]
    return np.where((y >= 0) & (y < height) & (x >= 0) & (x < width), y * width + x, height * width).ravel()


class Winograd(nn.Module):
    """Stands in for a convolution of stride 1, on one image of this size."""

    def __init__(self, conv: nn.Conv2d, size: tuple[int, ...]) -> None:
        super().__init__()
        rows, columns = map(_Axis, size, conv.kernel_size, map(int, conv.padding), conv.dilation)
        self.shape, self.bias = (rows.outputs, columns.outputs), conv.bias
        self.kernel = nn.Buffer(conv.weight.detach().permute(2, 3, 1, 0).flatten(0, 1).flatten(1).clone())
        self.of_inputs, self.of_kernel, self.of_outputs = (
            nn.Buffer(torch.tensor(np.kron(*pair), dtype=torch.float32))
            for pair in zip(rows.transforms, columns.transforms, strict=True)
        )
        self.reads = nn.Buffer(torch.tensor(_grid(rows.reads, columns.reads, *size)))
        written = _grid(rows.writes, columns.writes, *self.shape)
        self.order = nn.Buffer(torch.tensor(written.argsort()[: rows.outputs * columns.outputs]))

    def forward(self, features: Tensor) -> Tensor:
        points, channels = len(self.of_inputs), features.shape[1]
        # A constant, which a runtime works out as it loads the graph. It is too large to store.
        kernel = (self.of_kernel @ self.kernel).reshape(points, channels, -1)
        pixels = pad(features.permute(0, 2, 3, 1).reshape(-1, channels), (0, 0, 0, 1))
        tiles = self.of_inputs @ pixels.index_select(0, self.reads).reshape(points, -1)
        products = tiles.reshape(points, -1, channels) @ kernel
        found = (self.of_outputs @ products.flatten(1)).reshape(-1, kernel.shape[-1])
        found = found.index_select(0, self.order)
        return (
            (found if self.bias is None else found + self.bias)
            .reshape(1, *self.shape, -1)
            .permute(0, 3, 1, 2)
        )
