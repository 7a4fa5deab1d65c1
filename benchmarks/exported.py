"""Exports of bundles with random weights, which have no accuracy to validate."""

from pathlib import Path

from tracking.datasets.sequence import Sequence
from tracking.export.exporter import Exporter
from tracking.runtimes import graphs


def write_exported(source: Path, folder: Path, calibration: Sequence | None = None) -> Path:
    """In int8, if there is a sequence to calibrate on."""
    exporter = Exporter(source, folder)
    record = exporter.trace(winograd=calibration is None)
    if calibration:
        exporter.quantise(record, [calibration])
    graphs.write(folder, record)
    return folder
