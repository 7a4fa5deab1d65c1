"""One variant with one seed."""

from dataclasses import dataclass, field

from pipelines.workspace import fingerprint, params_file
from pipelines.workspace.params import Params
from tracking.published import Tuning


@dataclass(frozen=True, eq=False)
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


def over_seeds(variant: str, params: Params, seeds: int, tunings: dict[str, Tuning]) -> list[Trial]:
    """The first has the workspace's own seed, so that it shares stages with `trackpipe run`."""
    values = params.model_dump()
    return [
        Trial(variant, params_file.changed(values, [f"seed={seed}"], "the seeds"), tunings)
        for seed in range(params.seed, params.seed + seeds)
    ]
