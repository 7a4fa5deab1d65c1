import pytest

from tracking.datasets import layouts
from tracking.sampling.mixture import Mixture, Source
from tracking.store.config import Windows
from tracking.store.pack import pack
from tracking.store.shard import Stored


@pytest.fixture(scope="session")
def stored(clips, tmp_path_factory):
    shard = tmp_path_factory.mktemp("store") / "shard.arrow"
    rows = pack(layouts.read(clips, "clips"), Windows(), shard)
    return [Stored(shard, row) for row in range(len(rows))]


@pytest.fixture(scope="session")
def mixture(stored):
    return Mixture([Source(1.0, stored)])
