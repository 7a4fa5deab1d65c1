"""Each tracked sequence's result is kept, so that an evaluation that was killed goes on where it was."""

from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Self

from pipelines import cluster
from pipelines.workspace import fingerprint, scans
from tracking import bundle, runtimes
from tracking.files import forget_unused, sha256
from tracking.scoring.benchmark import Benchmark
from tracking.trackers import TRACKERS

_MODULES = (
    "tracking.loading",
    "tracking.runtimes.on_onnxruntime",
    "tracking.runtimes.on_openvino",
    "tracking.scoring.protocols",
    "tracking.store.shard",
)
_LIBRARIES = ("torch", "numpy", "opencv-python-headless", "decord2", "av")
_CONTENTS = ("*.safetensors", "*.onnx", "export.json")


@dataclass(frozen=True)
class Tracked:
    """Those of the very same weights, settings, code, libraries and kind of device."""

    folder: Path

    @classmethod
    def of(cls, model: Path, on_gpu: bool, cache: Path) -> Self:
        tracker, settings = bundle.read(model)
        weights = {file.name: sha256(file) for files in _CONTENTS for file in model.glob(files)}
        modules = (f"{TRACKERS[tracker]}.{module}" for module in ("network", "tracker"))
        code = fingerprint.of_code(*_MODULES, *modules)
        libraries = list(map(metadata.version, _LIBRARIES))
        device = on_gpu, on_gpu and runtimes.mixes_precision()
        folder = cache / fingerprint.of_value([tracker, settings.bundled(), weights, code, libraries, device])
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        forget_unused(cache)
        return cls(folder)

    def file(self, protocol: str, sequence: object) -> Path:
        """`sequence` is a value that changes with its labels and its footage."""
        return self.folder / f"{fingerprint.of_value([protocol, sequence])}.npz"


def source_files(model: Path, on_gpu: bool, benchmark: Benchmark) -> list[Path]:
    """For sequences outside any workspace. Their results are kept in the user's cache."""
    kept, states = Tracked.of(model, on_gpu, cluster.own_cache() / "tracked"), scans.States()
    return [kept.file(benchmark.protocol, states.identity([sequence])) for sequence in benchmark.sequences]
