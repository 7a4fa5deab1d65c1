import timm
import torch
from torch.nn.functional import interpolate, pixel_unshuffle

from tracking.nn.backbone import FrozenResNet, timm_model
from tracking.nn.matching import Labeller, correlation


@torch.no_grad()
def test_the_folded_backbone_equals_timms():
    plain = timm.create_model("resnet18.tv_in1k", features_only=True, out_indices=(1, 2, 3)).eval()
    plain.load_state_dict(timm_model("resnet18.tv_in1k", download=True).state_dict(), strict=False)
    folded = FrozenResNet("resnet18.tv_in1k", download=True, detail=True)
    crops = torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    fine, early, late = plain(((crops - folded.mean) / folded.std).permute(0, 3, 1, 2))
    expected = torch.cat([early, interpolate(late, size=8, mode="bilinear"), pixel_unshuffle(fine, 2)], dim=1)
    torch.testing.assert_close(folded(crops), expected, atol=1e-4, rtol=1e-4)
    assert folded.channels == expected.shape[1]


def test_correlation_peaks_at_the_matching_token_and_ignores_those_outside_the_box():
    torch.manual_seed(0)
    reference = torch.randn(1, 9, 16)
    _, cover = Labeller(cells=3)(torch.tensor([[8.0, 0, 12, 8]]))
    assert cover.flatten().tolist() == [0, 1, 0.5] + [0] * 6
    found = correlation(7 * reference.flip(1), reference, cover)[0]
    assert found[:, 1:3].argmax(dim=0).tolist() == [7, 6]
    torch.testing.assert_close(found.abs().amax(dim=0), 4 * cover.flatten())
