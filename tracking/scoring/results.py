"""What a tracker did in one run over one sequence."""

from dataclasses import dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from tracking.boxes import Array, first_visible, is_valid
from tracking.errors import UserError
from tracking.files import replacing


class Code(IntEnum):
    """What happened on a frame of a run with resets. VOT's files hold the first three."""

    SKIPPED = 0
    STARTED = 1
    FAILED = 2
    TRACKED = 3


@dataclass(frozen=True, eq=False)
class Result:
    """Each array has a row for each frame."""

    boxes: Array
    """0-based; NaN where the tracker didn't run."""
    lost: Array | None = None
    """The tracker's own flag, which result files don't hold."""
    seconds: Array | None = None
    """Spent in `init` or `update`, so without decoding."""
    rejected: list[int] | None = None
    """The frames that a quality gate kept out of the memory, if the tracker has one."""
    codes: Array | None = None
    """A `Code`, if it ran with resets."""
    polygons: Array | None = None
    """As in a `Sequence`, if the tracker gives rotated boxes."""

    @property
    def updated(self) -> Array:
        """Which frames' boxes are the tracker's own."""
        if self.codes is not None:
            return self.codes >= Code.FAILED
        return is_valid(self.boxes) & (np.arange(len(self.boxes)) > first_visible(self.boxes))

    def save(self, path: Path) -> None:
        """As an `.npz` of plain arrays, which appears whole or not at all."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(
                file, allow_pickle=False, **{key: part for key, part in parts.items() if part is not None}
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                return cls(**{key: file[key].tolist() if key == "rejected" else file[key] for key in file})
        except (EOFError, ValueError, BadZipFile) as error:  # As after a power cut.
            raise UserError(f"{path} is damaged. Delete it, and that sequence is tracked again.") from error


Runs = list[Result]
"""All those on one sequence. A tracker that is not deterministic is run several times."""


def frame_rate(results: list[Result]) -> float:
    return float(1 / np.concatenate([r.seconds[r.updated] for r in results if r.seconds is not None]).mean())
