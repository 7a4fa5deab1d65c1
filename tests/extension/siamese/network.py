"""Its network. The tracker calls `encode` and `locate` by name."""

from torch import Tensor, nn

from tracking.config import STRIDE
from tracking.nn import heads
from tracking.nn.backbone import FrozenResNet
from tracking.nn.matching import correlation

from .config import Settings, SiameseModel

_WIDTH = 32


class Siamese(nn.Module):
    def __init__(self, settings: SiameseModel, download: bool = False) -> None:
        super().__init__()
        backbone = FrozenResNet(settings.backbone, download)
        self.features = nn.Sequential(backbone, nn.Conv2d(backbone.channels, _WIDTH, 1))
        self.head = heads.create((settings.template_size // STRIDE) ** 2, settings)

    def encode(self, crops: Tensor) -> Tensor:
        return self.features(crops).flatten(2).mT

    def forward(self, template: Tensor, search: Tensor) -> Tensor:
        features = self.features(search)
        matches = correlation(features.flatten(2).mT, template, cover=template.new_ones(()))
        return self.head(matches.mT.unflatten(2, features.shape[2:]))

    def locate(self, template: Tensor, search: Tensor) -> tuple[Tensor, Tensor]:
        return self.head.decode(self(template, search))


def networks(settings: Settings) -> dict[str, nn.Module]:
    return {"tracker": Siamese(settings.model)}
