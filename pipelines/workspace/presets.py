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
            "training": {"steps": 500},
            "metricnet": {"training": {"steps": 100}},
            "rollout": {"frames": 900},
            "evaluator": {"training": {"steps": 100}},
        },
        "gfetrack": {"training": {"steps": 800}},
    },
}


def blocks(name: str) -> dict[str, Any]:
    """The whole blocks of params.yaml that a preset sets. It leaves the datasets, the seed and the like."""
    if name not in PRESETS:
        raise UserError(f"There is no preset called {name!r}. Choose from {', '.join(PRESETS)}.")
    return merged(AllParams().model_dump(include={"store", *TRACKERS}), PRESETS[name])
