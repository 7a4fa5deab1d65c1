"""From crops to FQTrack's features: one way for memory frames, with their boxes, and one for the query."""

from collections import OrderedDict
from copy import deepcopy

from torch import Tensor, nn

from tracking.config import STRIDE
from tracking.fqtrack.config import FQModel
from tracking.nn.backbone import FrozenResNet, timm_model
from tracking.nn.matching import label_map


def _neck(channels: int, width: int, *then: nn.Module) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(channels, width, 1, bias=False), nn.BatchNorm2d(width), *then)


class FrozenEncoders(nn.Module):
    """One frozen ResNet under linear necks. The label map joins after the neck."""

    ema_gain = 2
    """EMA's gates start at a half, which would flatten the read's softmax."""

    def __init__(self, settings: FQModel, download: bool) -> None:
        super().__init__()
        self.backbone = FrozenResNet(settings.backbone, download, settings.detail)
        self.memory_neck = _neck(self.backbone.channels, settings.width)
        # Equal necks match like with like from the first step, and correlation needs them to stay equal.
        self.query_neck = None if settings.correlate else deepcopy(self.memory_neck)
        self.label = nn.Conv2d(1, settings.width, 5, padding=2, bias=False)
        self.slow: list[nn.Parameter] = []
        self.late: list[nn.Parameter] = []

    def memory(self, crops: Tensor, box: Tensor) -> Tensor:
        features = self.memory_neck(self.backbone(crops))
        return features + self.label(label_map(box, features.shape[-1], STRIDE))

    def query(self, crops: Tensor) -> Tensor:
        return (self.query_neck or self.memory_neck)(self.backbone(crops))


class InceptionTrunk(nn.Module):
    """InceptionV3 up to Mixed_6e, without its second pooling, so at stride 8."""

    channels = 768
    trim = 4
    """Cells at each edge, which have seen padding."""

    def __init__(self, name: str, download: bool) -> None:
        super().__init__()
        parts = OrderedDict(timm_model(name, download).named_children())
        self.first = parts.pop("Conv2d_1a_3x3")
        self.stem, self.mixed = (
            nn.Sequential(OrderedDict((key, part) for key, part in parts.items() if key.startswith(prefixes)))
            for prefixes in (("Conv2d", "Pool1"), ("Mixed_5", "Mixed_6"))
        )
        for weight in _conv_weights(self.first, self.stem):
            weight.requires_grad_(False)

    def forward(self, crops: Tensor, label: Tensor | float = 0.0) -> Tensor:
        first = self.first((crops / 127.5 - 1).permute(0, 3, 1, 2))
        kept = slice(self.trim, -self.trim or None)
        return self.mixed(self.stem(first + label))[..., kept, kept]


class InceptionEncoders(nn.Module):
    """The paper's: two trunks that train. The label map joins after the first convolution."""

    ema_gain = 1

    def __init__(self, settings: FQModel, download: bool) -> None:
        super().__init__()
        self.memory_trunk, self.query_trunk = (InceptionTrunk(settings.backbone, download) for _ in range(2))
        self.memory_neck, self.query_neck = (
            _neck(InceptionTrunk.channels, settings.width, nn.ReLU()) for _ in range(2)
        )
        self.label = nn.Conv2d(1, 32, 3, stride=2, bias=False)
        nn.init.normal_(self.label.weight, std=0.01)
        self.slow = [
            w for part in (self.memory_trunk, self.query_trunk, self.label) for w in part.parameters()
        ]
        self.late = _conv_weights(self.memory_trunk.mixed, self.query_trunk.mixed)

    def memory(self, crops: Tensor, box: Tensor) -> Tensor:
        label = self.label(label_map(box, crops.shape[1], 1).round())
        return self.memory_neck(self.memory_trunk(crops, label))

    def query(self, crops: Tensor) -> Tensor:
        return self.query_neck(self.query_trunk(crops))


def _conv_weights(*modules: nn.Module) -> list[nn.Parameter]:
    return [weight for module in modules for weight in module.parameters() if weight.ndim == 4]
