"""Named sizes of the pipeline, each a file of changes to the defaults."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipelines.workspace.params import AllParams
from tracking.config import merged
from tracking.errors import UserError
from tracking.trackers import TRACKERS

PRESETS = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}


def blocks(name: str) -> dict[str, Any]:
    """The whole blocks of params.yaml that a preset sets. It leaves the datasets, the seed and the like."""
    if name not in PRESETS:
        raise UserError(f"There is no preset called {name!r}. Choose from {', '.join(PRESETS)}.")
    return merged(AllParams().model_dump(include={"store", *TRACKERS}), YAML(typ="safe").load(PRESETS[name]))
