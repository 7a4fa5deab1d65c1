"""Runs every comparison on one core, on a generated 720p clip."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import torch

from benchmarks.timing import Row, milliseconds
from pipelines import terminal
from pipelines.services import environment
from tracking import presets, trackers
from tracking.crops import mean_colour
from tracking.datasets import boxfile, generated, layouts
from tracking.datasets.sequence import Sequence
from tracking.gfetrack.config import Settings
from tracking.gfetrack.tracker import search_view
from tracking.media import images, video
from tracking.sampling.mixture import Mixture, Source
from tracking.store.config import Windows
from tracking.store.pack import pack
from tracking.store.shard import Stored
from tracking.training.loop import Training

FRAMES = 100


def clip(folder: Path) -> Sequence:
    generated.write_clips(folder / "small", 1, FRAMES, seed=0)
    [small] = layouts.read(folder / "small", "clips")
    boxfile.write(folder / "large" / "clip.txt", small.boxes * (4, 3, 4, 3))
    with video.write(folder / "large" / "clip.mp4", 25) as append:
        for frame in small.frames():
            append(cv2.resize(frame, (1280, 720), interpolation=cv2.INTER_CUBIC))
    return layouts.read(folder / "large", "clips")[0]


def ingest(sequence: Sequence, shard: Path) -> Row:
    ours, bare = milliseconds(
        lambda: pack([sequence], Windows(), shard),
        lambda: [images.encode_jpeg(frame, 90) for frame in sequence.frames()],
        FRAMES,
    )
    return "ingest, ms a frame", ours, "decode, encode whole frames", bare


def feed(sequence: Sequence, stored: Stored) -> Row:
    views = [search_view(Settings().model, box) for box in sequence.boxes]
    frames = [(images.encode_jpeg(frame, 90), mean_colour(frame)) for frame in sequence.frames()]
    ours, whole = milliseconds(
        lambda: [stored.window(index).cut(view) for index, view in enumerate(views)],
        lambda: [
            view.cut(images.decode(jpeg, ""), fill) for view, (jpeg, fill) in zip(views, frames, strict=True)
        ],
        FRAMES,
    )
    return "training crop, ms", ours, "from a whole JPEG frame", whole


def training(name: str, stored: Stored) -> Row:
    def five_steps(mixed_precision: bool) -> Callable[[], object]:
        schedule = settings.training.model_copy(update={"mixed_precision": mixed_precision})
        steps = Training(task, Mixture([Source(1, [stored])]), None, schedule, 0, "cpu").run()
        return lambda: list(islice(steps, 5))

    settings = presets.settings("small", name)
    task = partial(trackers.module(name, "training").task, settings)
    ours, plain = milliseconds(five_steps(True), five_steps(False), 5)
    return f"{name} training, ms a step", ours, "float32", plain


def rows(folder: Path) -> Iterator[Row]:
    sequence, stored = clip(folder), Stored(folder / "shard", 0)
    yield ingest(sequence, stored.shard)
    yield feed(sequence, stored)
    for name in trackers.TRACKERS:
        yield training(name, stored)


if __name__ == "__main__":
    environment.quieten()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        measured = [(*row, row[3] / row[1]) for row in rows(Path(scratch))]
    terminal.print_table(["measure", "cost", "baseline", "its cost", "times as fast"], measured)
