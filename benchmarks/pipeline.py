"""The commands that use the stack, on some generated clips and on ten times as many.

Trainings have a few steps, since their time follows their settings and not the data's size.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import seconds
from benchmarks.timing import Row
from tracking.datasets import generated

CLIPS, FRAMES = {"train": 6, "val": 3, "test": 2}, 50

_NO_SHARES = "--set=split.val=0 --set=split.gate=0"
_LINES = {
    "run": f"run --set=trackers=gfetrack --set=gfetrack.training.steps=20 {_NO_SHARES}",
    "run with nothing to do": "run",
    "tune, 2 trials": "tune gfetrack --trials=2",
    "ablate, 1 variant and seed": "ablate gfetrack --variant=gfetrack.inference.window=0.1 --seeds=1",
    "export": "export gfetrack --out=exported",
    "reproduce": "reproduce gfetrack",
    "score": "score --benchmark=clips --annotations=../test --results=results/gfetrack/test/test",
    "models": "models",
    "history": "history gfetrack",
    "diff": "diff gfetrack gfetrack/1",
    "promote": "promote gfetrack/1",
    "clean": "clean",
}


def _timed(folder: Path, times: int) -> dict[str, float]:
    (workspace := folder / "workspace").mkdir(parents=True)
    seconds(workspace, "trackpipe", "init")
    for seed, (role, count) in enumerate(CLIPS.items()):
        generated.write_clips(folder / role, times * count, FRAMES, seed)
        seconds(workspace, "trackpipe", "data", "add", role, f"../{role}", f"--role={role}")
    return {name: seconds(workspace, "trackpipe", *line.split()) for name, line in _LINES.items()}


def rows(folder: Path) -> Iterator[Row]:
    one, ten = (_timed(folder / str(times), times) for times in (1, 10))
    for name, cost in ten.items():
        yield f"{name}, s at 10 times the size", cost, "at the size", one[name]
