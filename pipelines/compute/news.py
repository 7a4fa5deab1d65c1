"""What a training's workers tell the driver. A `UserError` is sent as it is."""

from dataclasses import dataclass
from typing import Any

from tracking.training.curves import Point


@dataclass(frozen=True)
class Hello:
    worker: Any
    """Its actor, for the watchdog to kill."""
    node: str


@dataclass(frozen=True)
class Progress:
    step: int
    points: list[Point]


@dataclass(frozen=True)
class Skipped:
    step: int
    sequences: list[str]
    """Those in one worker's part of the batch."""


@dataclass(frozen=True)
class OutOfMemory:
    pass


@dataclass(frozen=True)
class Finished:
    weights: bytes
    curve: list[Point]
