"""A graph on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from tracking.boxes import Array

_ERRORS_ONLY = 3


class Session:
    def __init__(self, file: Path, threads: int | None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads or 0, _ERRORS_ONLY
        # Each graph has threads of its own, which would spin while the next graph needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self._names = [port.name for port in self._session.get_inputs()]

    def __call__(self, arrays: Sequence[Array]) -> list[Array]:
        return self._session.run(None, dict(zip(self._names, arrays, strict=True)))
