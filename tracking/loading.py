"""Puts a tracker's networks on PyTorch, behind the NumPy calls that its per-frame logic makes."""

from operator import attrgetter
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from tracking import bundle, trackers
from tracking.base import Tracker
from tracking.boxes import Array
from tracking.errors import UserError
from tracking.nn.replay import Replay


def load_tracker(folder: str | PathLike[str], device: str | None = None) -> Tracker:
    folder = Path(folder)
    name, settings = bundle.read(folder)
    networks = trackers.module(name, "network").networks(settings)
    return trackers.module(name, "tracker").create(settings, TorchRun(networks, folder, device))


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class TorchRun:
    """Fills the networks from a folder of weights, and calls their methods by name."""

    def __init__(self, networks: dict[str, nn.Module], folder: Path, device: str | None = None) -> None:
        for name, network in networks.items():
            file = bundle.weights_file(folder, name)
            try:
                network.load_state_dict(load_file(file))
            except (OSError, SafetensorError, RuntimeError) as error:
                raise UserError(f"{file} is missing, damaged or another model's. Copy it again.") from error
        self._device = torch.device(device or default_device())
        self._networks = nn.ModuleDict(networks).to(self._device).eval()
        self._replays: dict[tuple[object, ...], Replay] = {}
        self._lock = Lock()

    @torch.inference_mode()
    def __call__(self, method: str, *arrays: Array) -> Any:
        function, inputs = attrgetter(method)(self._networks), [torch.as_tensor(array) for array in arrays]
        if self._device.type != "cuda":
            return as_arrays(function(*(tensor.to(self._device) for tensor in inputs)))
        key = (method, *(array.shape for array in arrays))
        with self._lock:
            if key not in self._replays:
                self._replays[key] = Replay(function, inputs, self._device)
            return as_arrays(self._replays[key](*inputs))


def as_arrays(result: Tensor | tuple[Tensor, ...]) -> Any:
    return tuple(map(as_arrays, result)) if isinstance(result, tuple) else result.cpu().numpy()
