"""Two processes, joined by Gloo on loopback, against one. This file is also their program."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load

from tracking.config import Head, Model, Schedule
from tracking.nn import heads
from tracking.training.loop import Training
from tracking.training.task import Task


def trained(device):
    """Batches are odd, and their samples hold very unequal numbers of cells on the target."""

    def sample(rng, _data):
        features, box = rng.normal(rng.normal(), size=(4, 8, 8)), rng.uniform(4, 32, 4)
        return {"features": features.astype("f"), "box": box.astype("f"), "positive": rng.random() < 0.5}

    def task():
        head = heads.create(4, Model(search_size=64, head=Head(width=8)))

        def losses(batch):
            head.train(device == "cuda")  # Batch norm is synchronised only there.
            return head.losses(head(batch["features"]), batch["box"], batch["positive"])

        return Task(head, sample, losses, lambda batch: head.counts(batch["box"], batch["positive"]))

    schedule = Schedule(steps=6, batch=7, optimiser="sgd", rate=0.05, mixed_precision=False)
    training = Training(task, None, None, schedule, 0, device)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        list(training.run())
    return training.safetensors()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_two_processes_end_with_the_weights_of_one(device, tmp_path):
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    variables = os.environ | {"GLOO_SOCKET_IFNAME": loopback, "PYTHONPATH": os.pathsep.join(sys.path)}
    pair = [
        subprocess.Popen([sys.executable, __file__, device, rank, tmp_path], env=variables) for rank in "01"
    ]
    try:
        expected = load(trained(device))
        assert [process.wait(120) for process in pair] == [0, 0]
    finally:
        for process in pair:
            process.kill()
    for rank in "01":
        torch.testing.assert_close(load((tmp_path / rank).read_bytes()), expected, atol=1e-4, rtol=1e-4)


if __name__ == "__main__":
    device, rank, folder = sys.argv[1:]
    torch.distributed.init_process_group("gloo", f"file://{folder}/group", rank=int(rank), world_size=2)
    Path(folder, rank).write_bytes(trained(device))
    torch.distributed.destroy_process_group()
