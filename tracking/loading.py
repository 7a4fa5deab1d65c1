"""Puts a tracker's networks on PyTorch, behind the NumPy calls that its per-frame logic makes."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from tracking import bundle, trackers
from tracking.base import Run, Tracker
from tracking.errors import UserError
from tracking.runtimes.on_torch import NetworkRun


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


class TorchRun(NetworkRun):
    """Fills the networks from a folder of weights, and calls their methods by name."""

    def __init__(self, networks: dict[str, nn.Module], folder: Path, device: str | None = None) -> None:
        for name, network in networks.items():
            file = bundle.weights_file(folder, name)
            try:
                network.load_state_dict(load_file(file))
            except (OSError, SafetensorError, RuntimeError) as error:
                raise UserError(f"{file} is missing, damaged or another model's. Copy it again.") from error
        super().__init__(nn.ModuleDict(networks), torch.device(device or default_device()))
