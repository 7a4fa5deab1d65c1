"""The typed form of params.yaml."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    create_model,
    field_validator,
    model_validator,
)

from tracking import trackers
from tracking.config import Config, Fraction, Schedule, TrackerConfig, Weights
from tracking.datasets.layouts import LAYOUTS, default_split
from tracking.errors import UserError
from tracking.store.config import Windows

# DVC splits keys at dots and reads `@` and `:` in stage names; names also go into paths and commands.
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]


class Exclusion(Config):
    sequence: str
    reason: str = ""


class Dataset(Config):
    source: str
    layout: str
    role: Literal["train", "val", "test"]
    split: str | None = None
    weight: PositiveFloat = 1.0
    checksum: str | None = None
    group_by: str | None = None
    """A regular expression. Sequences in whose names it finds the same text share a role."""
    exclude: list[Exclusion] = Field(default_factory=list)

    @cached_property
    def excluded(self) -> frozenset[str]:
        return frozenset(exclusion.sequence for exclusion in self.exclude)

    def group_of(self, name: str, group: str) -> str:
        """`group` is the one that the layout's reader gave the sequence."""
        return found[0] if self.group_by and (found := re.search(self.group_by, name)) else group

    def split_in(self, root: Path) -> str | None:
        return self.split or default_split(root, self.layout, self.role)

    @field_validator("source")
    @classmethod
    def _holds_no_password(cls, source: str) -> str:
        if re.match(r"(https?|s3|hf)://[^/]*:[^/]*@", source):
            raise ValueError(
                "this address holds a password, and params.yaml goes into git and MLflow; "
                "use a signed URL, or download the file and add that"
            )
        return source

    @field_validator("group_by")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
        return pattern

    @model_validator(mode="after")
    def _fits_its_layout(self) -> Self:
        if self.layout not in LAYOUTS:
            raise ValueError(f"the layout must be one of {', '.join(LAYOUTS)}, not {self.layout!r}")
        layout = LAYOUTS[self.layout]
        if self.split is not None and self.split not in layout.splits:
            raise ValueError(f"{self.layout} has no split {self.split!r}; it has {list(layout.splits)}")
        if self.role != "train" and layout.protocol is None:
            raise ValueError(f"{self.layout} is still images, which can't be scored; use the role train")
        if self.role != "test" and self.split == "test" and self.layout in ("got10k", "trackingnet"):
            raise ValueError(f"the truth of {self.layout}'s test split is withheld; use the role test")
        if self.role != "test" and self.split is None and layout.splits[:1] == ("test",):
            raise ValueError(
                f"{self.layout} is a test set, so use the role test. To learn from it all the same, "
                "name its split too (--split test)"
            )
        return self


class Split(Config):
    val: Fraction = 0.15
    """Share of each training dataset that is held out for validation."""
    gate: Fraction = 0.1
    """Share of your own clips that is set aside to compare versions on. No stage reads it."""

    @model_validator(mode="after")
    def _leaves_some(self) -> Self:
        if self.val + self.gate >= 1:
            raise ValueError("val and gate must add up to less than 1")
        return self


class Storage(Config):
    place: Literal["local", "remote"] = "local"
    """Where shards are written: DVC's cache, or its default remote, as they always are on a cluster."""
    cache_gb: PositiveFloat = 20.0
    """The most that each node keeps of what it reads from S3."""


class Compute(Config):
    workers: dict[str, PositiveInt] = Field(default_factory=dict)
    """By training: fqtrack, gfetrack, metricnet or evaluator. One that isn't named has 1."""
    cpus: dict[str, PositiveInt] = Field(default_factory=dict)
    """Each worker's, by training. By default half a node's, or its GPU's part of them, up to 8."""
    device: Literal["auto", "cpu", "gpu"] = "auto"
    """auto takes GPUs if Ray has any."""
    checkpoint_seconds: PositiveFloat = 60.0
    stall_minutes: PositiveFloat = 10.0
    """A training that is silent this long is restarted. Work waits as long for lost nodes."""
    restarts: NonNegativeInt = 3
    """In a row, without a new checkpoint."""

    @field_validator("workers", "cpus")
    @classmethod
    def _of_trainings(cls, workers: dict[str, int]) -> dict[str, int]:
        known = [*trackers.TRACKERS, "metricnet", "evaluator"]
        if unknown := set(workers) - set(known):
            raise ValueError(f"choose from {', '.join(known)}, not {', '.join(sorted(unknown))}")
        return workers

    def workers_of(self, training: str, batch: int) -> int:
        """Batch norm needs two samples on each."""
        return min(self.workers.get(training, 1), batch // 2)


class Gate(Config):
    promote: bool = True
    """Make a new version the champion if it is better. Otherwise the gate only gives its opinion."""
    min_speed: NonNegativeFloat = 0.8
    """The least share of the champion's frame rate."""
    min_fps: NonNegativeFloat = 0.0
    """The least frame rate, on one core or a GPU of whichever node measures it."""


class Intake(Config):
    settle_minutes: NonNegativeFloat = 5.0
    """A scheduled run leaves a clip for the next if one of its files is younger."""
    bad_share: Fraction = 0.1
    """It sets bad clips aside, and fails if they are more than this share of a dataset."""


class Params(Config):
    project: Name = "trackpipe"
    """Names the MLflow experiment, and prefixes the registered models."""
    seed: Annotated[NonNegativeInt, Field(lt=1 << 32)] = 0
    trackers: list[str] = Field(list(trackers.TRACKERS), min_length=1)
    """Which to train."""
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    """Written by `trackpipe data add`. Training samples each in proportion to its weight."""
    store: Windows = Windows()
    storage: Storage = Storage()
    split: Split = Split()
    compute: Compute = Compute()
    gate: Gate = Gate()
    intake: Intake = Intake()

    @field_validator("trackers", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    @field_validator("trackers")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        if unknown := set(names) - set(trackers.TRACKERS):
            raise ValueError(f"choose from {', '.join(trackers.TRACKERS)}, not {', '.join(sorted(unknown))}")
        return list(dict.fromkeys(names))

    @model_validator(mode="after")
    def _store_holds_every_crop(self) -> Self:
        for name in self.trackers:
            for key, least in self.store.shortfalls(self.tracker(name)).items():
                raise ValueError(f"store.{key}: {name}'s crops need at least {least}")
        return self

    def dataset(self, name: str) -> Dataset:
        if name not in self.datasets:
            raise UserError(f"There is no dataset called {name!r}. `trackpipe data list` shows them.")
        return self.datasets[name]

    def with_dataset(self, name: str, entry: dict[str, Any]) -> Self:
        values = self.model_dump()
        values["datasets"][name] = entry
        return self.parse(values, "the dataset")

    def tracker(self, name: str) -> Any:
        """A tracker's block, as its own subclass of `TrackerConfig`."""
        return getattr(self, name)

    @property
    def gated(self) -> list[str]:
        return [name for name in self.trackers if self.tracker(name).gated]

    def networks(self, tracker: str) -> list[str]:
        return ["tracker", "metricnet", "evaluator"] if tracker in self.gated else ["tracker"]

    def trainings(self, stage: str) -> dict[str, Schedule]:
        """Those that a stage runs, by their names in `compute.workers`."""
        kind, _, name = stage.partition("@")
        if kind == "train":
            return {name: self.tracker(name).training}
        if kind == "train_metricnet":
            return {"metricnet": self.tracker(name).metricnet.training}
        if kind == "train_evaluator" or (kind == "rollout" and self.tracker(name).rollout.rounds > 1):
            return {"evaluator": self.tracker(name).evaluator.training}
        return {}

    def mixture(self, wanted: Weights) -> dict[str, float]:
        """The weights that a training samples by: those that it wants, if all their datasets are there."""
        own = {name: d.weight for name, d in self.datasets.items() if d.role == "train"}
        return wanted if wanted and set(wanted) <= set(own) else own

    def shares(self) -> dict[str, float]:
        """The share of training samples that each dataset gives."""
        weights = self.mixture(None)
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def _block(tracker: str) -> Any:
    settings: type[TrackerConfig] = trackers.module(tracker, "config").Settings
    return settings, settings()


AllParams: type[Params] = create_model(
    "AllParams", __base__=Params, __module__=__name__, **{name: _block(name) for name in trackers.TRACKERS}
)
"""`Params`, and a block for each registered tracker."""
