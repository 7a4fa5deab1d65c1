"""The commands that need no trained workspace, and the Python API, on a dataset and on ten times as much.

TRACKPIPE_CLIPS names a folder of videos with their boxes. Without it the clips are generated.
"""

import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.exported import write_exported
from benchmarks.timing import Row
from benchmarks.track import write_video
from benchmarks.untrained import write_accepting
from pipelines.team.settings import free_ports
from tracking.datasets import generated, layouts

TRACKED_FRAMES = 200
SUBMITTED_FRAMES = 120
"""In each sequence."""

_API = """
import sys, tracking
from pathlib import Path
from tracking.media.footage import Footage
tracker = tracking.load(sys.argv[1])
with Footage.at(Path(sys.argv[2])).open() as stream:
    tracker.init(next(stream.frames), (99, 90, 40, 30))
    list(map(tracker.update, stream.frames))
"""


def seconds(folder: Path, program: str, *arguments: str) -> float:
    command, began = [str(Path(sys.executable).with_name(program)), *arguments], time.perf_counter()
    if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
        raise SystemExit(f"{program} {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began


def seconds_to_serve(folder: Path, *arguments: str, **variables: str) -> float:
    """Until a command that serves for ever prints its first result."""
    command, began = [sys.executable, "-m", "pipelines", *arguments], time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE) as server:
        if not (server.stdout and server.stdout.readline()):
            raise SystemExit(f"trackpipe {' '.join(arguments)} failed.")
        server.terminate()
        return time.perf_counter() - began


def growth(one: dict[str, float], ten: dict[str, float]) -> Iterator[Row]:
    for name, cost in ten.items():
        yield f"{name}, s at 10 times the size", cost, "at the size", one[name]


def _write_got10k(folder: Path, frames: int) -> None:
    """The test split, with one picture for all its frames, and a tracker's results on it."""
    generated.write_frames(folder / "picture", 1, seed=0)
    [picture] = (folder / "picture").iterdir()
    (folder / "theirs").mkdir()
    for name in (f"GOT-10k_Test_{number:06}" for number in range(1, 181)):
        (sequence := folder / "got10k" / name).mkdir(parents=True)
        for frame in range(1, frames + 1):
            (sequence / f"{frame:08}.jpg").symlink_to(picture)
        (sequence / "groundtruth.txt").write_text("99,90,40,30\n")
        (folder / "theirs" / f"{name}.txt").write_text("99,90,40,30\n" * frames)
        (folder / "theirs" / f"{name}_time.txt").write_text("0.02\n" * frames)


def _timed(folder: Path, clips: Path, times: int, bundle: Path, exported: Path) -> dict[str, float]:
    for copy in range(times):
        shutil.copytree(clips, folder / "clips" / str(copy))
    frames = generated.write_frames(folder / "frames", 25, seed=1)
    box = write_video(folder / "video.mp4", frames, times * TRACKED_FRAMES, (1280, 720))
    track = f"track ../video.mp4 --box={box} --out=boxes.csv"
    _write_got10k(folder, times * SUBMITTED_FRAMES)
    server = "--benchmark=got10k --dataset=../got10k"
    lines = {
        "--help": "run --help",
        "init": "init",
        "data check": "data check ../clips",
        "data add": "data add mine ../clips --role=train",
        "data list": "data list",
        "data show": "data show mine",
        "run --dry-run": "run --dry-run",
        "models": "models",
        "clean": "clean",
        "submission pack": f"submission pack ../theirs {server} --out=upload.zip",
        "submission check": f"submission check upload.zip {server}",
        "data exclude": f"data exclude mine 0/{layouts.read(clips, 'clips')[0].name}",
        "data remove": "data remove mine",
        "evaluate, int8": "evaluate ../clips --model=../exported --out=results",
        "track, PyTorch": f"{track} --model=../bundle",
        "track, int8": f"{track} --model=../exported",
        "track --render, int8": f"{track} --model=../exported --render=boxes.mp4",
    }
    (folder / "bundle").symlink_to(bundle)
    (folder / "exported").symlink_to(exported)
    (workspace := folder / "workspace").mkdir()
    found = {name: seconds(workspace, "trackpipe", *line.split()) for name, line in lines.items()}
    ports = free_ports()
    ui = ("ui", f"--mlflow-port={ports['mlflow']}", f"--prefect-port={ports['prefect']}")
    head = ("cluster", "head", f"--port={ports['ray']}", "--folder=node")
    return found | {
        "Python API, int8": seconds(folder, "python", "-c", _API, "exported", "video.mp4"),
        "ui": seconds_to_serve(workspace, *ui),
        "cluster head": seconds_to_serve(folder, *head, RAY_AUTH_TOKEN=secrets.token_hex(32)),
    }


def rows(folder: Path) -> Iterator[Row]:
    clips = Path((given := os.environ.get("TRACKPIPE_CLIPS")) or folder / "clips")
    if not given:
        generated.write_clips(clips, count=10, frames=100, seed=0)
    bundle = write_accepting(folder / "bundle", "gfetrack", "small")
    exported = write_exported(
        bundle, folder / "exported", generated.write_frames(folder / "clip", 25, seed=0)
    )
    return growth(*(_timed(folder / str(times), clips, times, bundle, exported) for times in (1, 10)))
