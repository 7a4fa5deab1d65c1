"""The commands that use the stack, on some generated clips and on ten times as many.

Trainings have a few steps, since their time follows their settings and not the data's size.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import growth, seconds
from benchmarks.timing import Row
from tracking.datasets import boxfile, generated

CLIPS, FRAMES = {"train": 6, "val": 3, "test": 2}, 50

SHORT = "--set=trackers=gfetrack --set=gfetrack.training.steps=20 --set=split.val=0 --set=split.gate=0"
_LINES = {
    "run": f"run {SHORT}",
    "run with nothing to do": "run",
    "tune, 2 trials": "tune gfetrack --trials=2",
    "ablate, 1 variant and seed": "ablate gfetrack --variant=gfetrack.inference.window=0.1 --seeds=1",
    "export": "export gfetrack --out=exported",
    "reproduce": "reproduce gfetrack",
    "score": "score --benchmark=clips --annotations=../test --results=results/gfetrack/test/test",
    "models": "models",
    "run, which reuses that variant": "run --set=gfetrack.inference.window=0.1",
    "diff": "diff gfetrack/1 gfetrack/2",
    "promote": "promote gfetrack/2",
    "rollback": "rollback gfetrack",
    "release": "release gfetrack",
    "accept-labels, with none waiting": "accept-labels gfetrack",
    "history": "history gfetrack",
    "doctor": "doctor",
    "data add, of OTB": "data add otb ../otb --role=test",
    "paper, 5 trainings": "paper gfetrack --preset=small --set=gfetrack.training.steps=20",
    "clean": "clean",
}


def make_workspace(folder: Path, times: int) -> Path:
    (workspace := folder / "workspace").mkdir(parents=True)
    seconds(workspace, "trackpipe", "init")
    for seed, (role, count) in enumerate(CLIPS.items()):
        generated.write_clips(folder / role, times * count, FRAMES, seed)
        seconds(workspace, "trackpipe", "data", "add", role, f"../{role}", f"--role={role}")
    return workspace


def _timed(folder: Path, times: int) -> dict[str, float]:
    workspace = make_workspace(folder, times)
    for number in range(times):
        clip = generated.write_frames(folder / "otb" / f"Shape{number}" / "img", FRAMES, seed=900 + number)
        boxfile.write(folder / "otb" / f"Shape{number}" / "groundtruth_rect.txt", clip.boxes + 1)
    return {name: seconds(workspace, "trackpipe", *line.split()) for name, line in _LINES.items()}


def rows(folder: Path) -> Iterator[Row]:
    return growth(*(_timed(folder / str(times), times) for times in (1, 10)))
