"""Trains and tracks on a GPU, beside eager float32 on the same GPU. It needs only `tracking`."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import torch

from benchmarks.stores import packed
from benchmarks.timing import Row, milliseconds
from benchmarks.untrained import write_accepting, write_baseline
from tracking import lockstep, presets, trackers
from tracking.datasets import generated
from tracking.datasets.sequence import Sequence
from tracking.loading import open_bundle
from tracking.nn import replay
from tracking.runtimes import MIXED_PRECISION
from tracking.sampling.mixture import Mixture, Source
from tracking.training.loop import Training

FRAMES = 100
FEEDERS = min(os.cpu_count() or 1, 8)
BASELINE = "eager float32"


@contextmanager
def eager() -> Iterator[None]:
    with patch.dict(os.environ, {replay.SWITCH: "0", MIXED_PRECISION: "0"}):
        yield


def step_milliseconds(name: str, mixture: Mixture, **changes: Any) -> float:
    """With every weight unfrozen. The clock starts once the batches that were drawn ahead are used up."""
    settings = presets.settings("paper", name, training={"unfreeze_at": 0.0, **changes})
    task = partial(trackers.module(name, "training").task, settings, download=False)
    steps, count = Training(task, mixture, None, settings.training, 0, "cuda", FEEDERS).run(), 2 + 2 * FEEDERS
    list(islice(steps, count))
    began = time.perf_counter()
    list(islice(steps, count))
    return 1000 * (time.perf_counter() - began) / count


def training(name: str, mixture: Mixture) -> Row:
    ours = step_milliseconds(name, mixture)
    with eager():
        plain = step_milliseconds(name, mixture, mixed_precision=False)
    return f"{name} training, ms a step", ours, BASELINE, plain


def tracking(name: str, preset: str, sequence: Sequence, folder: Path) -> Iterator[Row]:
    first, *frames = sequence.frames()

    def passes(bundle: Path, at_once: int) -> Callable[[], object]:
        create, run = open_bundle(bundle, "cuda")

        def follow(own: Callable[..., Any], _lane: int) -> None:
            tracker = create(own)
            tracker.init(first, sequence.boxes[0])
            for frame in frames:
                tracker.update(frame)

        return partial(lockstep.all_of, run, follow, range(at_once))

    with eager():
        plain = passes(write_baseline(folder / "plain", name, preset), 1)
    for at_once in (1, lockstep.lanes(on_gpu=True)):
        ours, theirs = milliseconds(passes(write_accepting(folder, name, preset), at_once), plain, FRAMES, 3)
        yield f"{name} ({preset}), {at_once} at once, ms a frame", ours / at_once, BASELINE, theirs


def rows(folder: Path) -> Iterator[Row]:
    sequences = [generated.write_frames(folder / str(seed), FRAMES, seed) for seed in range(2)]
    mixture = Mixture([Source(1, packed(sequences, folder, "paper"))])
    for name in trackers.TRACKERS:
        yield training(name, mixture)
        for preset in ("paper", "small"):
            yield from tracking(name, preset, sequences[0], folder)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch sees no GPU.")
    cv2.setNumThreads(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {FEEDERS} feeders")
    with tempfile.TemporaryDirectory() as scratch:
        for measure, cost, baseline, its_cost in rows(Path(scratch)):
            print(f"{measure}: {cost:.2f}, {its_cost / cost:.2f} times as fast as {baseline}")
