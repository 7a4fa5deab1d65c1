"""The `paper` preset's costs, from which a cluster is sized: `python -m benchmarks.sizing`."""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.stores import packed, write_720p
from pipelines import terminal
from tracking import presets, trackers
from tracking.sampling.mixture import Mixture, Source
from tracking.store import places

FRAMES, SAMPLES = 40, 200


def rows(folder: Path) -> list[tuple[str, float]]:
    sequences = [write_720p(folder, seed, FRAMES, as_video=False) for seed in (0, 1)]
    began = time.process_time()
    mixture = Mixture([Source(1, packed(sequences, folder, "paper"))])
    found = [
        ("ingest, CPU ms a frame", 1000 * (time.process_time() - began) / (2 * FRAMES)),
        ("source, KB a frame", sum(f.stat().st_size for f in folder.glob("?/*.jpg")) / (2000 * FRAMES)),
        ("shard, KB a frame", sum(f.stat().st_size for f in folder.glob("*.arrow")) / (2000 * FRAMES)),
    ]
    for name in trackers.TRACKERS:
        task = trackers.module(name, "training").task(presets.settings("paper", name), download=False)
        rng, began = np.random.default_rng(0), time.process_time()
        with patch.object(places, "read", wraps=places.read) as reads:
            for _ in range(SAMPLES):
                task.sample(rng, mixture)
        weights = sum(weight.numel() for weight in task.network.parameters() if weight.requires_grad)
        found += [
            (f"{name}, CPU ms a sample", 1000 * (time.process_time() - began) / SAMPLES),
            (f"{name}, reads a sample", reads.call_count / SAMPLES),
            (f"{name}, KB a sample", sum(call.args[2] for call in reads.call_args_list) / SAMPLES / 1000),
            (f"{name}, MB of gradients", 4e-6 * weights),
        ]
    return found


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        terminal.print_table(["cost", ""], rows(Path(scratch)))
