"""One variant with one seed."""

from dataclasses import dataclass, field

from pipelines.workspace import fingerprint, params_file
from pipelines.workspace.params import Params
from tracking.published import Tuning


@dataclass(eq=False)
class Trial:
    variant: str
    params: Params
    """They name one tracker."""
    tunings: dict[str, Tuning] = field(default_factory=dict)
    """If there are any, it is scored only on these test datasets, each with its own inference settings."""

    @property
    def tracker(self) -> str:
        return self.params.trackers[0]

    @property
    def label(self) -> str:
        return f"{self.variant}, seed {self.params.seed}"

    @property
    def targets(self) -> list[str]:
        return ["evaluate_tuned" if self.tunings else "evaluate"]

    @property
    def key(self) -> str:
        """The same in a later command, even if test sets were added meanwhile."""
        learnt_from = {name for name, dataset in self.params.datasets.items() if dataset.role != "test"}
        settings = self.params.model_dump(include={"seed", "store", "split", self.tracker})
        return fingerprint.of_value([settings, sorted(learnt_from), self.params.shares()])


class Roster:
    """Variants with the same settings share their trials."""

    def __init__(self, seeds: int) -> None:
        self._seeds = seeds
        self._by_key: dict[str, Trial] = {}

    @property
    def trials(self) -> list[Trial]:
        return list(self._by_key.values())

    def enrol(self, variant: str, params: Params) -> list[Trial]:
        """A trial for each seed. The first has the workspace's own, and so shares stages with its runs."""
        trials = (
            Trial(variant, params_file.changed(params.model_dump(), [f"seed={seed}"], "the seeds"))
            for seed in range(params.seed, params.seed + self._seeds)
        )
        return [self._by_key.setdefault(trial.key, trial) for trial in trials]
