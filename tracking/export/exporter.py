"""The steps of an export: trace, check, quantise, validate, and calibrate the lost flag."""

import logging
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tracking import bundle, runtimes, trackers
from tracking.base import Tracker
from tracking.datasets import generated
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.export import calls, int8, lost, tracing, validation
from tracking.export.validation import Pass
from tracking.loading import TorchRun
from tracking.runtimes import graphs
from tracking.runtimes.graphs import Export, Validation

MAX_ERROR = 1e-3
MAX_AUC_DROP = 0.01

_CALIBRATE_EVERY = 8

Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
"""Takes a step's name, and gives a function that takes the work done and the total."""


class Exporter:
    """Exports the bundle in `source` into `folder`, which is left incomplete if a step fails."""

    def __init__(
        self, source: Path, folder: Path, progress: Progress = lambda _: nullcontext(lambda *_: None)
    ) -> None:
        self._source, self._folder, self._progress = source, folder, progress
        self._name, self._settings = bundle.read(source)

    def export(self, held_out: list[Sequence], calibration: list[Sequence] | None = None) -> Export:
        """With training sequences to calibrate on, it is in int8, and needs held-out ones too."""
        return self.finish(self.trace(winograd=calibration is None), held_out, calibration)

    def finish(self, record: Export, held_out: list[Sequence], calibration: list[Sequence] | None) -> Export:
        """All that follows `trace`."""
        passes = self._validate(record, held_out)
        if calibration is not None:
            self.quantise(record, calibration)
            passes = self._validate(record, held_out)
            _require_accuracy(record)
        if held_out:
            tracker = self._tracker(record)
            passes += [lost.departure(tracker, s) for s in self._counted("lost flag", held_out)]
            record.lost = lost.calibrate(passes, self._settings.inference.lost_below)
        graphs.write(self._folder, record)
        return record

    def trace(self, winograd: bool) -> Export:
        """Copies the bundle, and adds float32 graphs that give PyTorch's outputs on a generated clip."""
        networks = trackers.module(self._name, "network").networks(self._settings)
        run = TorchRun(networks, self._source, "cpu")
        self._folder.mkdir(parents=True, exist_ok=True)
        for file in (self._source / bundle.CONFIG, *(bundle.weights_file(self._source, n) for n in networks)):
            shutil.copyfile(file, self._folder / file.name)
        with tempfile.TemporaryDirectory() as scratch:
            clip = generated.write_frames(Path(scratch, "clip"), calls.FRAMES, seed=0)
            examples = calls.record(self._name, self._settings, run, [clip])
        record = Export(precision="float32", graphs={}, error=0)
        for method, its in self._counted("graphs", examples.items()):
            with _quiet():
                network, file = networks[method.partition(".")[0]], graphs.file(self._folder, method)
                record.graphs[method] = tracing.trace(network, method, its, file, winograd)
            for runtime in runtimes.installed():
                error = calls.error(runtimes.open_graphs(self._folder, [method], runtime), method, its)
                if not error <= MAX_ERROR:
                    raise UserError(
                        f"On {runtime}, {method} differs from PyTorch by {error:.2g} of its largest output, "
                        f"and {MAX_ERROR} is allowed. Check that {self._source} tracks, and that the "
                        "installed versions are those of constraints.txt."
                    )
                record.error = max(record.error, error)
        return record

    def quantise(self, record: Export, sequences: list[Sequence]) -> None:
        """Only the graphs that take pictures. The others cost next to nothing."""
        run = runtimes.open_graphs(self._folder, record.graphs)
        counted = self._counted("calibrate", sequences)
        examples = calls.record(self._name, self._settings, run, counted, _CALIBRATE_EVERY)
        for method, graph in self._counted("quantise", record.graphs.items()):
            if any(port.type == "uint8" for port in graph.inputs):
                with _quiet():
                    int8.quantise(graphs.file(self._folder, method), examples[method])
        record.precision = "int8"

    def _validate(self, record: Export, sequences: list[Sequence]) -> list[Pass]:
        if not sequences:
            return []
        tracker = self._tracker(record)
        passes = [
            validation.follow(tracker, *validation.opening(sequence, validation.MAX_FRAMES))
            for sequence in self._counted(f"validate {record.precision}", sequences)
        ]
        frames = sum(len(one.boxes) for one in passes)
        record.validation = record.validation or Validation(sequences=len(passes), frames=frames, auc={})
        record.validation.auc[record.precision] = validation.auc(passes)
        return passes

    def _tracker(self, record: Export) -> Tracker:
        run = runtimes.open_graphs(self._folder, record.graphs)
        return trackers.module(self._name, "tracker").create(self._settings, run)

    def _counted[T](self, step: str, items: Iterable[T]) -> Iterator[T]:
        items = list(items)
        with self._progress(step) as advance:
            for done, item in enumerate(items):
                advance(done, len(items))
                yield item


def _require_accuracy(record: Export) -> None:
    assert record.validation
    before, after = record.validation.auc["float32"], record.validation.auc["int8"]
    if not before - after <= MAX_AUC_DROP:
        raise UserError(
            f"In int8 the AUC on {record.validation.sequences} validation sequences falls from {before:.3f} "
            f"to {after:.3f}, which is more than {MAX_AUC_DROP}. Nothing was written. Export without --int8."
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser give advice that is not for our users."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
