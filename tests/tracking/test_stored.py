"""Earlier releases' files. A bundle's example has the config, the tensors' shapes, and what was tracked."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import tracking
from tracking.config import Schedule
from tracking.training.loop import Training
from tracking.training.task import Task


def tracked(example, folder):
    """The weights are too large to keep, so each tensor is drawn from its name."""
    (folder / "config.json").write_text(json.dumps(example["config"]))
    for network, shapes in example["shapes"].items():
        weights = {}
        for name, shape in shapes.items():
            noise = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)
            scale = np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.1
            offset = 100 if name.endswith((".mean", ".std")) else name.endswith(("_var", "_std", "weight"))
            weights[name] = np.array(noise * scale + offset * (len(shape) == 1), np.float32)
        save_file(weights, folder / f"{network}.safetensors")
    frames = np.random.RandomState(0).randint(0, 256, (4, 12, 16, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    tracker = tracking.load(folder, "cpu")
    tracker.init(frames[0], (50, 30, 24, 32))
    return [[*estimate.box, estimate.score] for estimate in map(tracker.update, frames[1:])]


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("stored").glob("bundle-*")), ids=lambda f: f.stem
)
def test_an_earlier_bundle_tracks_as_it_did(file, tmp_path):
    example = json.loads(file.read_text())
    np.testing.assert_allclose(tracked(example, tmp_path), example["tracked"], rtol=1e-3)


def training():
    def task():
        line = torch.nn.Linear(3, 1)
        return Task(
            line,
            lambda rng, _data: {"x": rng.random(3, "f")},
            lambda batch: {"error": (line(batch["x"]) - 1).square().mean()},
        )

    return Training(task, None, None, Schedule(steps=6, batch=2, rate=0.1, mixed_precision=False), 0, "cpu")


def test_an_earlier_checkpoint_resumes_to_the_weights_of_an_unbroken_training():
    unbroken, resumed = training(), training()
    resumed.load_checkpoint(Path(__file__).with_name("stored") / "checkpoint-1.pt")
    assert (len(list(unbroken.run())), len(list(resumed.run()))) == (6, 3)
    torch.testing.assert_close(resumed.weights, unbroken.weights)
