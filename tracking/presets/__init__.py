"""Named sizes of the trackers and their store, each a file of changes to the defaults or to its `base`."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tracking import trackers
from tracking.config import merged
from tracking.errors import UserError
from tracking.store.config import Windows

PRESETS = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
FINETUNE = "finetune"


def applied(name: str, values: dict[str, Any]) -> dict[str, Any]:
    """`finetune` keeps the settings, since they must fit the parent. The others replace whole blocks."""
    if name == FINETUNE:
        return merged(values, {key: {"finetune": {"parent": "champion"}} for key in trackers.TRACKERS})
    return values | blocks(name)


def blocks(name: str) -> dict[str, Any]:
    """The whole blocks of params.yaml that a preset sets. It leaves the datasets, the seed and the like."""
    if name not in PRESETS:
        raise UserError(f"There is no preset called {name!r}. Choose from {', '.join([*PRESETS, FINETUNE])}.")
    changes = YAML(typ="safe").load(PRESETS[name])
    if base := changes.pop("base", None):
        return merged(blocks(base), changes)
    defaults = {key: trackers.module(key, "config").Settings().model_dump() for key in trackers.TRACKERS}
    return merged({"store": Windows().model_dump(), **defaults}, changes)


def settings(name: str, tracker: str, **changes: Any) -> Any:
    """A tracker's own `Settings` in a preset, with changes to its blocks."""
    block = merged(blocks(name)[tracker], changes)
    return trackers.module(tracker, "config").Settings.parse(block, f"the {name} preset")
