"""A network's call, recorded as a CUDA graph. For one frame, launching the kernels is most of the cost."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import torch
from torch import Tensor

_recording = Lock()


class Replay:
    """Serves inputs of the shapes that it was recorded with. Each call overwrites the last one's result."""

    def __init__(self, function: Callable[..., Any], inputs: list[Tensor], device: torch.device) -> None:
        self._inputs = [tensor.to(device) for tensor in inputs]
        self._graph = torch.cuda.CUDAGraph()
        with _recording, torch.cuda.device(device):
            function(
                *self._inputs
            )  # The libraries set themselves up in a first call, which can't be recorded.
            with torch.cuda.graph(self._graph, stream=torch.cuda.Stream(), capture_error_mode="thread_local"):
                self._result = function(*self._inputs)

    def __call__(self, *inputs: Tensor) -> Any:
        for recorded, tensor in zip(self._inputs, inputs, strict=True):
            recorded.copy_(tensor)
        self._graph.replay()
        return self._result
