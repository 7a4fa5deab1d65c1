"""Named sizes of the pipeline, as changes to the defaults."""

from typing import Any

from pipelines.workspace.params import AllParams
from tracking.config import merged
from tracking.errors import UserError
from tracking.trackers import TRACKERS

PRESETS: dict[str, dict[str, Any]] = {
    "small": {},
    "demo": {
        "fqtrack": {
            "training": {"steps": 300},
            "metricnet": {"training": {"steps": 50}},
            "rollout": {"frames": 600},
            "evaluator": {"training": {"steps": 60}},
        },
        "gfetrack": {"training": {"steps": 500}},
    },
}


def blocks(name: str) -> dict[str, Any]:
    """The whole blocks of params.yaml that a preset sets. It leaves the datasets, the seed and the like."""
    if name not in PRESETS:
        raise UserError(f"There is no preset called {name!r}. Choose from {', '.join(PRESETS)}.")
    return merged(AllParams().model_dump(include={"store", *TRACKERS}), PRESETS[name])
