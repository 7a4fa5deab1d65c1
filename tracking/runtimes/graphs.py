"""What an export adds to a bundle: `export.json`, and an ONNX graph for each call that the tracker makes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from tracking.boxes import Array
from tracking.errors import UserError
from tracking.files import read_json, require_format, write_json

FORMAT = 1
RECORD = "export.json"

Session = Callable[[Sequence[Array]], list[Array]]
"""One graph on one runtime. Any thread may call it."""


class Port(BaseModel):
    name: str
    type: str
    shape: list[int | None]
    """None is an axis of any length."""


class Graph(BaseModel):
    inputs: list[Port]
    outputs: list[Port]


class Lost(BaseModel):
    """The threshold of the lost flag, and what it did on the validation frames that it was chosen on."""

    below: float
    recall: float
    """The share of the frames without the target that it flags."""
    false_alarms: float
    """The share of the well-tracked frames that it flags."""


class Validation(BaseModel):
    sequences: int
    frames: int
    auc: dict[str, float]
    """By precision."""


class Export(BaseModel):
    precision: Literal["float32", "int8"]
    graphs: dict[str, Graph]
    """By the call that each answers, such as `tracker.locate`."""
    error: float
    """The float32 graphs' largest difference from PyTorch, as a share of the largest output."""
    validation: Validation | None = None
    lost: Lost | None = None


def file(folder: Path, method: str) -> Path:
    return folder / f"{method}.onnx"


def write(folder: Path, export: Export) -> None:
    write_json(folder / RECORD, {"format": FORMAT, **export.model_dump()})


def read(folder: Path) -> Export | None:
    """None if the bundle is not exported."""
    if not (path := folder / RECORD).exists():
        return None
    record = read_json(path)
    if isinstance(record, dict) and "format" in record:
        require_format(record["format"], FORMAT, path)
    try:
        return Export.model_validate(record)
    except ValidationError as error:
        raise UserError(f"{path} is damaged. Copy or export the bundle again.") from error


class GraphRun:
    """A `Run`. The graphs take one sample, which is no slower on a CPU, so a batch goes through in turn."""

    def __init__(self, folder: Path, methods: Iterable[str], open_session: Callable[[Path], Session]) -> None:
        def opened(method: str) -> tuple[str, Session]:
            try:
                return method, open_session(file(folder, method))
            except Exception as error:  # ONNX Runtime's errors have no narrower base.
                raise UserError(
                    f"{file(folder, method)} is missing, damaged or too new for the runtime. "
                    "Copy or export the bundle again."
                ) from error

        with ThreadPoolExecutor() as pool:  # Compiling them is most of the wait for the first box.
            self._folder, self._sessions = folder, dict(pool.map(opened, methods))

    def __call__(self, method: str, *arrays: Array) -> Any:
        if not (session := self._sessions.get(method)):
            raise UserError(f"{self._folder} has no {method} graph for its settings. Export it again.")
        if len(arrays[0]) == 1:
            outputs = session(arrays)
        else:
            samples = (session([array[None] for array in sample]) for sample in zip(*arrays, strict=True))
            outputs = [np.concatenate(parts) for parts in zip(*samples, strict=True)]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)
