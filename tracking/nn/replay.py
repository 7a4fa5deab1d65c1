"""CUDA graphs. Our networks are many short kernels, which a GPU runs faster than Python can launch them."""

import os
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor

Tensors = dict[Any, Tensor]

SWITCH = "TRACKPIPE_CUDA_GRAPHS"

_turn = threading.Lock()
"""A recording breaks if another thread starts one, and a graph has one set of inputs."""


def is_used(device: torch.device) -> bool:
    return device.type == "cuda" and os.environ.get(SWITCH) != "0"


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Tensors
    outputs: Tensors


class Replayer:
    """Runs a function as it is the first time, records its kernels the second time, and then replays them.

    The function must launch the same kernels for the same name and shapes, and never wait for the GPU.
    """

    def __init__(self, device: torch.device) -> None:
        self._device, self._stream = device, torch.cuda.Stream(device)
        self._pool = torch.cuda.graph_pool_handle()
        self._recordings: dict[Hashable, _Recording] = {}
        self._threads = threading.local()

    def __call__(self, name: str, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        key = (name, *((tensor.shape, tensor.dtype) for tensor in inputs.values()))
        with _turn, torch.cuda.device(self._device):
            if key not in self._recordings:
                if key not in (warm := vars(self._threads).setdefault("warm", set())):
                    warm.add(key)
                    return self._warm_up(function, inputs)
                self._recordings[key] = self._record(function, inputs)
            recording = self._recordings[key]
            for place, tensor in inputs.items():
                recording.inputs[place].copy_(tensor, non_blocking=True)
            recording.graph.replay()
            # The graphs share their memory, so the next one may write over these.
            return {place: tensor.clone() for place, tensor in recording.outputs.items()}

    def _warm_up(self, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        """The libraries choose kernels, and set up each thread and stream. They can't in a recording."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            outputs = function(self._copied(inputs))
        torch.cuda.synchronize()
        return {place: tensor.clone() for place, tensor in outputs.items()}

    def _record(self, function: Callable[[Tensors], Tensors], inputs: Tensors) -> _Recording:
        graph, own = torch.cuda.CUDAGraph(), self._copied(inputs)
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            return _Recording(graph, own, function(own))

    def _copied(self, inputs: Tensors) -> Tensors:
        return {place: tensor.to(self._device, copy=True) for place, tensor in inputs.items()}
