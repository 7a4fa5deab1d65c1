"""Puts a tracker's networks on PyTorch, behind the NumPy calls that its per-frame logic makes."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from tracking import bundle, trackers
from tracking.base import Run, Tracker
from tracking.boxes import Array
from tracking.errors import UserError
from tracking.runtimes.on_cuda import CudaRun


def load_tracker(folder: str | PathLike[str], device: str | None = None) -> Tracker:
    create, run = open_bundle(Path(folder), device)
    return create(run)


def open_bundle(folder: Path, device: str | None = None) -> tuple[Callable[[Run], Tracker], Run]:
    """What makes its tracker, and its networks."""
    name, settings = bundle.read(folder)
    networks = trackers.module(name, "network").networks(settings)
    return partial(trackers.module(name, "tracker").create, settings), TorchRun(networks, folder, device)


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
        self._on_cuda = CudaRun(self._networks, self._device) if self._device.type == "cuda" else None

    @torch.inference_mode()
    def __call__(self, method: str, *arrays: Array) -> Any:
        if self._on_cuda:
            return self._on_cuda(method, *arrays)
        result = attrgetter(method)(self._networks)(
            *(torch.as_tensor(a, device=self._device) for a in arrays)
        )
        if isinstance(result, tuple):
            return tuple(tensor.cpu().numpy() for tensor in result)
        return result.cpu().numpy()
