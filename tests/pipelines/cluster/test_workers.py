import re

import pytest
import torch
from safetensors.torch import load, load_file

from tests.pipelines.cluster import toy
from tracking.sampling.mixture import Mixture, Source
from tracking.training.loop import Training

pytestmark = pytest.mark.flow


@pytest.mark.slow
def test_two_workers_with_little_memory_skip_the_same_batch_and_end_as_one_does(rig, unbroken, tmp_path):
    told = rig.shell.start("python", toy.__file__, tmp_path, env=rig.variables).communicate(timeout=600)[1]
    assert "each worker takes 3 samples at a time" in told, told
    alone = Training(toy.task, Mixture([Source(1, ["a", "b"])]), None, toy.SCHEDULE, 0, "cpu")
    skipped = [str(alone.step) for _ in alone.run() if alone.skips]
    assert skipped and re.findall(r"skipped step (\d+).*from generated-0-", told) == sorted(skipped * 2)
    torch.testing.assert_close(load_file(tmp_path / "weights"), load(alone.safetensors()))
