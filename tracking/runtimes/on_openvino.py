"""A graph on OpenVINO."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tracking.boxes import Array

_CONVERTER = "openvino.tools.ovc"


def _quiet_core() -> Any:
    """OpenVINO's model converter sends telemetry as it is imported, and `openvino` can do without it."""
    hidden = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if hidden:
            del sys.modules[_CONVERTER]
    return openvino.Core()


_core = _quiet_core()


class Session:
    def __init__(self, file: Path, threads: int | None) -> None:
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",  # By default it is bfloat16 where the CPU has that.
            "INFERENCE_NUM_THREADS": threads or 0,
            "ENABLE_CPU_PINNING": False,  # Or trackers side by side would share the first core.
        }
        self._model = _core.compile_model(file, "CPU", settings)
        self._own = threading.local()

    def __call__(self, arrays: Sequence[Array]) -> list[Array]:
        if not hasattr(self._own, "request"):
            self._own.request = self._model.create_infer_request()
        # A list takes a tenth of a millisecond longer than a dict.
        return list(self._own.request.infer(dict(enumerate(arrays)), share_inputs=True).values())
