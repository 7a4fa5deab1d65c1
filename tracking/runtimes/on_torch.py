"""A tracker's networks on PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tracking import runtimes
from tracking.boxes import Array
from tracking.nn import replay
from tracking.nn.precision import has_bfloat16
from tracking.nn.replay import Tensors

_FOR_LATER_CALLS = ("tracker.encode", "evaluator.describe")


@dataclass(frozen=True, eq=False)
class OnDevice:
    """A result that a tracker only keeps, joins and hands back. It stays on the GPU, so nobody waits."""

    tensor: Tensor

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tensor.shape

    def __getitem__(self, samples: slice) -> "OnDevice":
        return OnDevice(self.tensor[samples].clone())  # A view would keep the whole batch alive.

    def __array_function__(self, function: Callable[..., Any], _types: Any, args: Any, options: Any) -> Any:
        if function not in (np.stack, np.concatenate):
            return NotImplemented
        return OnDevice(getattr(torch, function.__name__)([part.tensor for part in args[0]], **options))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.tensor.cpu().numpy(), dtype)


class NetworkRun:
    """A `Run`. Any thread may call it."""

    def __init__(self, networks: nn.Module, device: torch.device) -> None:
        self._networks, self._device = networks.to(device).eval(), device
        self._replay = replay.Replayer(device) if replay.is_used(device) else None
        self.bfloat16 = device.type == "cuda" and runtimes.mixes_precision() and has_bfloat16(device)
        """For the tracker, as in training. The gate's cues are small differences, and stay in float32."""

    @torch.no_grad()  # Inference mode would spoil the random state that all recordings share.
    def __call__(self, method: str, *arrays: Array | OnDevice) -> Any:
        def call(inputs: Tensors) -> Tensors:
            is_mixed = self.bfloat16 and method.startswith("tracker.")
            with torch.autocast(self._device.type, torch.bfloat16, is_mixed, cache_enabled=False):
                result = attrgetter(method)(self._networks)(*(t.to(self._device) for t in inputs.values()))
            return dict(enumerate(map(Tensor.float, result if isinstance(result, tuple) else [result])))

        given = dict(enumerate(a.tensor if isinstance(a, OnDevice) else torch.as_tensor(a) for a in arrays))
        outputs = (self._replay(method, call, given) if self._replay else call(given)).values()
        stays = method in _FOR_LATER_CALLS and self._device.type != "cpu"
        results = [OnDevice(tensor) if stays else tensor.cpu().numpy() for tensor in outputs]
        return results[0] if len(results) == 1 else tuple(results)
