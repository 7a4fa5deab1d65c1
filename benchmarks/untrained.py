"""Bundles with random weights, which cost as much to run as trained ones."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from tracking import bundle, presets, trackers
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


def write_accepting(folder: Path, name: str, preset: str) -> Path:
    """The costliest case: a gate that runs in full, and accepts every frame."""
    settings = presets.settings(preset, name)
    write_untrained(folder, name, settings)
    if settings.gated:
        weights = load_file(file := bundle.weights_file(folder, "evaluator"))
        weights = {key: tensor.clone() for key, tensor in weights.items()}
        weights["classifier.2.weight"].zero_()
        weights["classifier.2.bias"][1] = 10
        save_file(weights, file)
    return folder


def write_baseline(folder: Path, name: str, preset: str) -> Path:
    """What stands in for the papers' code: our networks, and for GFETrack with plain attention."""
    if name != "gfetrack":
        return write_accepting(folder, name, preset)
    return write_untrained(folder, name, presets.settings(preset, name, model={"fsa": False, "eca": False}))
