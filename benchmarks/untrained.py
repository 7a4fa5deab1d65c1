"""Bundles with random weights, which cost as much to run as trained ones."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

from tracking import bundle, trackers
from tracking.config import TrackerConfig


def write_untrained(folder: Path, name: str, settings: TrackerConfig) -> Path:
    torch.manual_seed(0)
    bundle.write(folder, name, settings, [])
    for key, network in trackers.module(name, "network").networks(settings).items():
        # timm's InceptionV3 starts with weights that overflow until its batch norm has seen data.
        for layer in network.modules() if settings.model.fine_tune else ():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
        weights = {part: tensor.contiguous() for part, tensor in network.state_dict().items()}
        save_file(weights, bundle.weights_file(folder, key))
    return folder
