"""The stages of dvc.yaml. Each is the function `run(job)` in the module of its name."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Kind:
    uses_ray: bool
    tracker_modules: tuple[str, ...] = ()
    """What it loads from its tracker's package by name, which its imports don't show."""


STAGES = {
    "fetch": Kind(uses_ray=False),
    "ingest": Kind(uses_ray=True),
    "split": Kind(uses_ray=False),
    "train": Kind(uses_ray=True, tracker_modules=("training",)),
    "train_metricnet": Kind(uses_ray=True),
    "rollout": Kind(uses_ray=True),
    "train_evaluator": Kind(uses_ray=True),
    "bundle": Kind(uses_ray=False, tracker_modules=("config",)),
    "evaluate": Kind(uses_ray=True, tracker_modules=("network", "tracker")),
    "evaluate_tuned": Kind(uses_ray=True),
    "report": Kind(uses_ray=False),
}
WARM_STARTED = {"train": "tracker", "train_metricnet": "metricnet"}
"""The network of each kind of stage that can start from a parent's."""


def kind(name: str) -> str:
    return name.partition("@")[0]


def function(name: str) -> Callable[[Any], None]:
    return import_module(f"{__name__}.{kind(name)}").run
