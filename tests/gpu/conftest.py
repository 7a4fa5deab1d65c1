"""These tests need only `tracking`: no video codec, no service and no download."""

import pytest
import torch

from benchmarks.stores import packed
from tracking.datasets import generated
from tracking.runtimes import MIXED_PRECISION
from tracking.sampling.mixture import Mixture, Source


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def sequences(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    return [generated.write_frames(folder / str(seed), 30, seed) for seed in range(2)]


@pytest.fixture(scope="session")
def mixture(sequences, tmp_path_factory):
    return Mixture([Source(1.0, packed(sequences, tmp_path_factory.mktemp("store"), "paper"))])


@pytest.fixture
def exact_float32(monkeypatch):
    monkeypatch.setenv(MIXED_PRECISION, "0")
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
        yield
