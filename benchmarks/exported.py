"""Exports of bundles with random weights, which have no accuracy to validate."""

from pathlib import Path

from safetensors.torch import load_file, save_file

from benchmarks.untrained import write_untrained
from tracking import bundle, presets
from tracking.datasets.sequence import Sequence
from tracking.export.exporter import Exporter
from tracking.runtimes import graphs


def write_accepting(folder: Path, name: str, preset: str) -> Path:
    """The costliest case: a gate that runs in full, and accepts every frame."""
    settings = presets.settings(preset, name)
    write_untrained(folder, name, settings)
    if settings.gated:
        weights = load_file(file := bundle.weights_file(folder, "evaluator"))
        weights = {key: tensor.clone() for key, tensor in weights.items()}
        weights["classifier.2.weight"].zero_()
        weights["classifier.2.bias"][1] = 10
        save_file(weights, file)
    return folder


def write_exported(source: Path, folder: Path, calibration: Sequence | None = None) -> Path:
    """In int8, if there is a sequence to calibrate on."""
    exporter = Exporter(source, folder)
    record = exporter.trace(winograd=calibration is None)
    if calibration:
        exporter.quantise(record, [calibration])
    graphs.write(folder, record)
    return folder
