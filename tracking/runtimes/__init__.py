"""What runs a bundle's networks: PyTorch, or for an exported bundle OpenVINO or ONNX Runtime."""

import os
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from tracking import bundle, trackers
from tracking.base import Run, Tracker
from tracking.errors import UserError
from tracking.runtimes import graphs

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it when it is imported.

FOR_GRAPHS = ("openvino", "onnxruntime")
"""The faster one first. Each is a package, and has a module here."""
RUNTIMES = (*FOR_GRAPHS, "torch")
MIXED_PRECISION = "TRACKPIPE_MIXED_PRECISION"

_NVIDIA_DEVICES = ("/dev/nvidiactl", "/dev/dxg")


def load(
    folder: Path, device: str | None = None, runtime: str | None = None, threads: int | None = None
) -> Tracker:
    name, settings = bundle.read(folder)
    export = graphs.read(folder)
    runtime = runtime or _fastest(folder, export, device)
    _require(runtime, folder, export, device)
    if export and runtime != "torch":
        run = open_graphs(folder, export.graphs, runtime, threads)
        tracker = trackers.module(name, "tracker").create(settings, run)
    else:
        import torch

        from tracking.loading import load_tracker

        if threads:
            torch.set_num_threads(threads)
        tracker = load_tracker(folder, device)
    return calibrated(tracker, export)


def calibrated(tracker: Tracker, export: graphs.Export | None) -> Tracker:
    if export and export.lost:
        tracker.lost_below = export.lost.below
    return tracker


def runs_on_gpu(folder: Path) -> bool:
    """Whether `load` puts the bundle on one, unless it is told otherwise."""
    return _fastest(folder, graphs.read(folder), None) == "torch" and _has_gpu()


def mixes_precision() -> bool:
    """Whether a GPU may run a tracker in bfloat16."""
    return os.environ.get(MIXED_PRECISION) != "0"


def installed() -> list[str]:
    """Those that run graphs, with the faster one first."""
    return list(filter(find_spec, FOR_GRAPHS))


def open_graphs(
    folder: Path, methods: Iterable[str], runtime: str | None = None, threads: int | None = None
) -> Run:
    module = import_module(f"{__name__}.on_{runtime or installed()[0]}")
    if not threads and (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():  # As PyTorch does.
        threads = int(limit)
    return graphs.GraphRun(folder, methods, lambda file: module.Session(file, threads))


def _fastest(folder: Path, export: graphs.Export | None, device: str | None) -> str:
    if not export or device not in (None, "cpu"):
        return "torch"
    if device is None and export.precision == "float32" and any(folder.glob("*.safetensors")) and _has_gpu():
        return "torch"
    return next(iter(installed()), "torch")


def _has_gpu() -> bool:
    """Importing PyTorch takes seconds, so it is asked only where there is a driver."""
    if not (any(Path(device).exists() for device in _NVIDIA_DEVICES) and find_spec("torch")):
        return False
    from tracking.loading import default_device

    return default_device() != "cpu"


def _require(runtime: str, folder: Path, export: graphs.Export | None, device: str | None) -> None:
    if runtime not in RUNTIMES:
        raise UserError(f"There is no runtime called {runtime!r}. Choose from {', '.join(RUNTIMES)}.")
    if not export and (runtime != "torch" or not find_spec("torch")):
        raise UserError(
            f"{folder} is not exported, so only PyTorch can run it. "
            f"In a full install of trackpipe, run `trackpipe export {folder} --out DIR`."
        )
    if runtime != "torch" and device not in (None, "cpu"):
        raise UserError(f"{runtime} runs on the CPU only. For {device}, leave the runtime out.")
    if not find_spec(runtime):
        raise UserError(f"{runtime} is not installed. Install it, or leave the runtime and the device out.")
