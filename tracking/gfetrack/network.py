"""GFETrack's network."""

import torch
from torch import Tensor, nn

from tracking.config import STRIDE
from tracking.gfetrack.attention import ECA, FSA, positional_code
from tracking.gfetrack.config import GFEModel, Settings
from tracking.nn import heads
from tracking.nn.backbone import FrozenResNet, TunedResNet
from tracking.nn.matching import Labeller, correlation


class FusionLayer(nn.Module):
    def __init__(self, settings: GFEModel) -> None:
        super().__init__()
        self.template_self, self.search_self = FSA(settings), FSA(settings)
        self.template_cross, self.search_cross = ECA(settings), ECA(settings)

    def forward(self, z: Tensor, z_code: Tensor, x: Tensor, x_code: Tensor) -> tuple[Tensor, Tensor]:
        z, x = self.template_self(z, z_code), self.search_self(x, x_code)
        return self.template_cross(z, z_code, x, x_code), self.search_cross(x, x_code, z, z_code)


class GFENetwork(nn.Module):
    template_code: Tensor
    search_code: Tensor

    def __init__(self, settings: GFEModel, download: bool = False) -> None:
        super().__init__()
        self.cells = settings.cells
        self.backbone: FrozenResNet | TunedResNet
        if settings.fine_tune:
            self.backbone = TunedResNet(settings.backbone, download, dilated=True)
            self.neck = nn.Sequential(nn.Conv2d(self.backbone.channels, settings.width, 1))
        else:
            self.backbone = FrozenResNet(settings.backbone, download, settings.detail)
            self.neck = nn.Sequential(
                nn.Conv2d(self.backbone.channels, settings.width, 1, bias=False),
                nn.BatchNorm2d(settings.width),
            )
        self.layers = nn.ModuleList(FusionLayer(settings) for _ in range(settings.layers))
        self.last = ECA(settings)
        self.labeller = (
            Labeller(settings.template_size // STRIDE, settings.width) if settings.correlate else None
        )
        self.head = heads.create(settings.width + (self.labeller.cells**2 if self.labeller else 0), settings)
        for name, size in (("template_code", settings.template_size), ("search_code", settings.search_size)):
            code = positional_code(size // STRIDE, settings.width)
            self.register_buffer(name, code * settings.pos_enc, persistent=False)

    def _tokens(self, crops: Tensor) -> Tensor:
        return self.neck(self.backbone(crops)).flatten(2).mT

    def encode(self, crops: Tensor, box: Tensor) -> Tensor:
        """The template's tokens. With a labeller, a last channel says how much of each the box covers."""
        if not self.labeller:
            return self._tokens(crops)
        code, cover = self.labeller(box)
        return torch.cat([self._tokens(crops) + code, cover], dim=-1)

    def forward(self, template: Tensor, search: Tensor) -> Tensor:
        """Takes the encoded template, and the search crop."""
        x = self._tokens(search)
        z = template[..., : x.shape[-1]]
        matches = [correlation(x, z, cover=template[..., -1:])] if self.labeller else []
        for layer in self.layers:
            z, x = layer(z, self.template_code, x, self.search_code)
        x = torch.cat([self.last(x, self.search_code, z, self.template_code), *matches], dim=-1)
        return self.head(x.mT.unflatten(2, (self.cells, self.cells)))

    def locate(self, template: Tensor, search: Tensor) -> tuple[Tensor, Tensor]:
        return self.head.decode(self(template, search))


def networks(settings: Settings) -> dict[str, nn.Module]:
    return {"tracker": GFENetwork(settings.model)}
