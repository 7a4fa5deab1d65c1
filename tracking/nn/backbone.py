"""A frozen ImageNet ResNet, as features at stride 8."""

import itertools
from typing import Any

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tracking import pretrained


class Backbone(nn.Module):
    """Joins layer2, for detail, with layer3 scaled up, for meaning. Takes N×H×W×3 uint8."""

    mean: Tensor
    std: Tensor

    def __init__(self, name: str, download: bool) -> None:
        super().__init__()
        resnet: Any = timm.create_model(name).eval()
        if download:
            resnet.load_state_dict(load_file(pretrained.weights(name)))
        _fold_batch_norm(resnet)
        parts = dict(resnet.named_children())
        self.early = nn.Sequential(*(parts[key] for key in ("conv1", "act1", "maxpool", "layer1", "layer2")))
        self.late = parts["layer3"]
        self.channels = sum(stage["num_chs"] for stage in resnet.feature_info[2:4])
        for key in ("mean", "std"):
            self.register_buffer(key, 255 * torch.tensor(resnet.pretrained_cfg[key]))
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, crops: Tensor) -> Tensor:
        early = self.early(((crops - self.mean) / self.std).permute(0, 3, 1, 2))
        late = functional.interpolate(self.late(early), size=early.shape[2:], mode="bilinear")
        return torch.cat([early, late.to(early.dtype)], dim=1)


def _fold_batch_norm(resnet: nn.Module) -> None:
    """In timm's ResNets each batch norm is the next child after its conv."""
    for parent in list(resnet.modules()):
        children = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in itertools.pairwise(children):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())
