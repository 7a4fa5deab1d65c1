"""The small trackers, exported: their speed against OpenCV's CSRT, and their AUC against PyTorch's.

TRACKPIPE_WORKSPACE names a workspace with trained bundles and a test set. Without it the weights are random
and the clips generated, so there is no AUC. TRACKPIPE_CONTRIB names the folder of OpenCV's contrib build.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np

import tracking
from benchmarks.exported import write_exported
from benchmarks.timing import Row
from benchmarks.untrained import write_accepting
from pipelines import exporting, terminal
from pipelines.exporting import clips
from pipelines.workspace import Workspace
from tracking import trackers
from tracking.base import Tracker
from tracking.boxes import Array
from tracking.datasets import generated
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.export import validation
from tracking.scoring.benchmark import Benchmark

CONTRIB = Path(os.environ.get("TRACKPIPE_CONTRIB") or Path(sys.prefix, "contrib"))
TIMED_FRAMES, MOST_SEQUENCES = 60, 100
PRECISIONS = ("float32", "int8")

Exports = dict[tuple[str, str], Path]
"""By tracker and precision."""


def csrt_seconds(frames: list[Array], box: Array, scratch: Path) -> float:
    np.savez(file := scratch / "clip.npz", frames=frames, box=box)
    command = [sys.executable, "-P", str(Path(__file__).with_name("csrt.py")), str(file)]
    return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(CONTRIB)}))


def our_seconds(tracker: Tracker, frames: list[Array], box: Array) -> float:
    tracker.init(frames[0], box)
    began = time.process_time()
    for frame in frames[1:]:
        tracker.update(frame)
    return time.process_time() - began


def speeds(exports: Exports, sequences: list[Sequence], scratch: Path) -> Iterator[Row]:
    """They take turns on the start of each sequence."""
    rivals = [tracking.load(folder, "cpu", threads=1) for folder in exports.values()]
    seconds, updates = np.zeros(1 + len(rivals)), 0
    for sequence in sequences:
        labels, pictures = validation.opening(sequence, 1 + TIMED_FRAMES)
        frames, box = list(pictures), labels.boxes[0]
        seconds += [csrt_seconds(frames, box, scratch), *(our_seconds(one, frames, box) for one in rivals)]
        updates += len(frames) - 1
    baseline, *costs = (1000 * seconds / updates).tolist()
    for (name, precision), cost in zip(exports, costs, strict=True):
        yield f"{name} (small) in {precision}, ms a frame", cost, "CSRT", baseline


def auc(bundle: Path, sequences: list[Sequence]) -> float:
    tracker, benchmark = tracking.load(bundle, "cpu", threads=1), Benchmark("otb", sequences)
    return benchmark.score([benchmark.rules.run(tracker, one) for one in sequences]).values()["auc"]


def trained(workspace: Workspace, folder: Path) -> Iterator[Row]:
    exports: Exports = {}
    if not (sequences := clips.videos(workspace, "test", MOST_SEQUENCES)):
        raise SystemExit(f"{workspace.root} has no test set.")
    for name in trackers.TRACKERS:
        source = workspace.root / "bundles" / name
        baseline = auc(source, sequences)
        for precision in PRECISIONS:
            out = folder / f"{name}-{precision}"
            try:
                with chdir(workspace.root):
                    exporting.export(source, out, precision == "int8", None, {})
            except UserError as refusal:
                terminal.err.print(f"{name} in {precision} is left out. {refusal}")
                continue
            exports[name, precision] = out
            yield f"{name} (small) in {precision}, test AUC", auc(out, sequences), "PyTorch", baseline
    yield from speeds(exports, sequences, folder)


def untrained(folder: Path) -> Iterator[Row]:
    sequences = [generated.write_frames(folder / str(seed), 1 + TIMED_FRAMES, seed) for seed in range(4)]
    exports: Exports = {}
    for name in trackers.TRACKERS:
        source = write_accepting(folder / name, name, "small")
        for precision, calibration in zip(PRECISIONS, (None, sequences[0]), strict=True):
            exports[name, precision] = write_exported(source, folder / f"{name}-{precision}", calibration)
    return speeds(exports, sequences, folder)


def rows(folder: Path) -> Iterator[Row]:
    if not (CONTRIB / "cv2").is_dir():
        raise SystemExit(
            f"CSRT needs: pip install --no-deps --target {CONTRIB} opencv-contrib-python-headless"
        )
    if workspace := os.environ.get("TRACKPIPE_WORKSPACE"):
        return trained(Workspace.find(Path(workspace)), folder)
    terminal.err.print("For the AUC that an export loses, set TRACKPIPE_WORKSPACE to a trained workspace.")
    return untrained(folder)
