import numpy as np
import pytest
import torch
from torch import nn

from benchmarks.exported import write_exported
from benchmarks.untrained import write_untrained
from tracking import presets, runtimes
from tracking.export import calls, int8, tracing
from tracking.export.shortcuts import take_shortcuts
from tracking.export.winograd import Winograd
from tracking.fqtrack.config import INCEPTION
from tracking.fqtrack.encoders import InceptionTrunk
from tracking.fqtrack.network import read_memory
from tracking.gfetrack.attention import ECA, FSA
from tracking.gfetrack.config import GFEModel
from tracking.runtimes import graphs


@pytest.mark.parametrize(
    ("kernel", "padding", "dilation"),
    [(3, 1, 1), (3, 0, 1), (3, 2, 2), (5, 2, 1), ((1, 7), (0, 3), 1), ((7, 1), (3, 0), 1)],
)
@pytest.mark.parametrize("size", [(25, 25), (9, 14)])
def test_winograd_equals_the_convolution(kernel, padding, dilation, size):
    torch.manual_seed(0)
    conv, image = nn.Conv2d(5, 4, kernel, padding=padding, dilation=dilation), torch.randn(1, 5, *size)
    torch.testing.assert_close(Winograd(conv, size)(image), conv(image), atol=1e-4, rtol=0)


def test_only_large_convolutions_of_stride_1_are_swapped_and_only_in_a_copy():
    network = nn.Sequential(nn.Conv2d(3, 96, 3), nn.Conv2d(96, 96, 3), nn.Conv2d(96, 96, 3, stride=2))
    swapped = take_shortcuts(network, (torch.zeros(1, 3, 32, 32),), with_winograd=True)
    assert [isinstance(layer, Winograd) for layer in swapped] == [False, True, False]
    assert isinstance(network[1], nn.Conv2d)


@pytest.mark.parametrize(("kind", "counts"), [(FSA, (20, 20)), (ECA, (20, 20, 12, 12))])
def test_a_folded_attention_equals_the_plain_one(kind, counts):
    torch.manual_seed(0)
    plain = nn.Sequential(kind(GFEModel(heads=4, matched_start=False))).eval()
    for weight in plain.parameters():
        nn.init.normal_(weight, std=0.2)
    inputs, [folded] = [torch.randn(1, count, 64) for count in counts], take_shortcuts(plain, (), False)
    assert not isinstance(folded, kind)
    torch.testing.assert_close(folded(*inputs), plain[0](*inputs))


class WideRead(nn.Module):
    def __init__(self):
        super().__init__()
        self.neck = nn.Linear(256, 256)

    def forward(self, memory, query):
        return read_memory(memory.flatten(1, 2), self.neck(query))


@torch.no_grad()
def test_a_wide_read_of_any_memory_is_exact_in_float32_and_near_in_int8(tmp_path):
    torch.manual_seed(0)
    network, method = WideRead(), "read.forward"
    inputs = [(torch.randn(1, frames, 9, 256), 3 * torch.randn(1, 5, 256)) for frames in (1, 2, 4)]
    examples = [calls.Call(tuple(map(np.asarray, pair)), (network(*pair).numpy(),)) for pair in inputs]
    tracing.trace(network, method, examples, file := graphs.file(tmp_path, method), winograd=False)

    def error():
        opened = (runtimes.open_graphs(tmp_path, [method], runtime) for runtime in runtimes.installed())
        return max(calls.error(run, method, examples) for run in opened)

    assert error() < 1e-5
    int8.quantise(file, examples)
    assert 1e-5 < error() < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("gfetrack", {"model": {"fsa": False, "eca": False}}),
        ("gfetrack", {"model": {"eca_mode": "elementwise", "head": {"kind": "mlp"}}}),
        ("fqtrack", {"model": {"correlate": False, "ema": False}, "inference": {"memory_frames": 1}}),
    ],
)
def test_an_ablation_exports(name, changes, tmp_path):
    source = write_untrained(tmp_path / "source", name, presets.settings("small", name, **changes))
    assert graphs.read(write_exported(source, tmp_path / "out")).error < 1e-4


@pytest.mark.paper
@pytest.mark.parametrize("name", ["fqtrack", "gfetrack"])
def test_the_papers_networks_export(name, paper, tmp_path):
    source = write_untrained(tmp_path / "source", name, paper(name))
    assert graphs.read(write_exported(source, tmp_path / "out")).error < 1e-4


@torch.no_grad()
def test_inceptions_blocks_give_the_same_with_the_pooling_last_and_the_trim_first():
    torch.manual_seed(0)
    trunk, crops = InceptionTrunk(INCEPTION, download=False), torch.randint(256, (2, 169, 169, 3))
    for norm in (layer for layer in trunk.modules() if isinstance(layer, nn.BatchNorm2d)):
        norm.momentum = 1
        nn.init.normal_(norm.bias, std=0.2)
    trunk(crops)  # Gives batch norm its statistics.
    folded = take_shortcuts(trunk.eval(), (crops,), with_winograd=False)
    assert folded.trim == 0
    torch.testing.assert_close(folded(crops), trunk(crops), atol=2e-3, rtol=1e-3)
