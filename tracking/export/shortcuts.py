"""Layers that are swapped, before tracing, for cheaper ones that differ only in rounding."""

from collections import defaultdict
from copy import deepcopy

import torch
from torch import Tensor, nn

from tracking.export import winograd
from tracking.fqtrack import folded
from tracking.fqtrack.encoders import InceptionTrunk
from tracking.gfetrack.attention import ECA, FSA
from tracking.gfetrack.folded import FoldedECA, FoldedFSA


@torch.no_grad()
def take_shortcuts(network: nn.Module, example: tuple[Tensor, ...], with_winograd: bool) -> nn.Module:
    """A copy, for inputs like the example. Winograd's intermediate values are too wide for int8."""
    network = deepcopy(network).eval()
    for trunk in [layer for layer in network.modules() if isinstance(layer, InceptionTrunk)]:
        folded.fold(trunk)
    shapes = _input_shapes(network, example) if with_winograd else {}
    for name, layer in list(network.named_modules()):
        if isinstance(layer, FSA) and layer.fast:
            network.set_submodule(name, FoldedFSA(layer))
        elif isinstance(layer, ECA) and layer.settings.eca and layer.settings.eca_mode == "position":
            network.set_submodule(name, FoldedECA(layer))
        elif isinstance(layer, nn.Conv2d) and len(shapes.get(layer, ())) == 1:
            [shape] = shapes[layer]
            if winograd.pays(layer, shape):
                network.set_submodule(name, winograd.Winograd(layer, shape[2:]))
    return network


def _input_shapes(network: nn.Module, example: tuple[Tensor, ...]) -> dict[nn.Module, set[torch.Size]]:
    shapes: dict[nn.Module, set[torch.Size]] = defaultdict(set)
    hooks = [
        layer.register_forward_pre_hook(lambda conv, inputs: shapes[conv].add(inputs[0].shape))
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d)
    ]
    network(*example)
    for hook in hooks:
        hook.remove()
    return shapes
