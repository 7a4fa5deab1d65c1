"""ImageNet ResNets as feature extractors. Each takes N×H×W×3 uint8."""

from functools import reduce
from itertools import pairwise
from typing import Any

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tracking import pretrained


def timm_model(name: str, download: bool) -> Any:
    model = timm.create_model(name)
    if download:  # A file may hold a training-only classifier too.
        weights, own = load_file(pretrained.weights(name)), set(model.state_dict())
        model.load_state_dict({key: value for key, value in weights.items() if key in own})
    return model


class _Normalising(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, resnet: Any) -> None:
        super().__init__()
        for key in ("mean", "std"):
            self.register_buffer(key, 255 * torch.tensor(resnet.pretrained_cfg[key]))

    def _normalised(self, crops: Tensor) -> Tensor:
        return ((crops - self.mean) / self.std).permute(0, 3, 1, 2)


class FrozenResNet(_Normalising):
    """Joins layer2, layer3 scaled up and, for `detail`, layer1 in blocks of 2×2: features at stride 8."""

    def __init__(self, name: str, download: bool, detail: bool = False) -> None:
        super().__init__(resnet := timm_model(name, download).eval())
        self.detail = detail
        _fold_batch_norm(resnet)
        self.early = nn.Sequential(resnet.conv1, resnet.act1, resnet.maxpool, resnet.layer1, resnet.layer2)
        self.late = resnet.layer3
        self.channels = sum(stage["num_chs"] for stage in resnet.feature_info[2:4])
        self.channels += detail * 4 * resnet.feature_info[1]["num_chs"]
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, crops: Tensor) -> Tensor:
        *to_layer1, layer2 = self.early
        fine = reduce(lambda x, layer: layer(x), to_layer1, self._normalised(crops))
        early = layer2(fine)
        late = functional.interpolate(self.late(early), size=early.shape[2:], mode="bilinear")
        detail = [functional.pixel_unshuffle(fine, 2)] if self.detail else []
        return torch.cat([early, late.to(early.dtype), *detail], dim=1)


class TunedResNet(_Normalising):
    """Every layer trains. It is whole, or `dilated`: it then ends with layer3, at stride 8."""

    def __init__(self, name: str, download: bool, dilated: bool) -> None:
        super().__init__(resnet := timm_model(name, download))
        stages = [resnet.layer1, resnet.layer2, resnet.layer3, *([] if dilated else [resnet.layer4])]
        self.layers = nn.Sequential(resnet.conv1, resnet.bn1, resnet.act1, resnet.maxpool, *stages)
        self.channels = resnet.feature_info[len(stages)]["num_chs"]
        # Only layer3's first block changes. timm's `output_stride` would dilate the others instead.
        for conv in resnet.layer3[0].modules() if dilated else ():
            if isinstance(conv, nn.Conv2d) and conv.stride == (2, 2):
                conv.stride = (1, 1)
                if conv.kernel_size == (3, 3):
                    conv.dilation = conv.padding = (2, 2)

    def forward(self, crops: Tensor) -> Tensor:
        return self.layers(self._normalised(crops))


def _fold_batch_norm(resnet: nn.Module) -> None:
    """In timm's ResNets each batch norm is the next child after its conv."""
    for parent in list(resnet.modules()):
        for (conv_name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())
