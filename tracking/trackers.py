"""The registered trackers.

Each is a package with four modules, imported only when they are needed:
`config.Settings`, `network.networks`, `training.task` and `tracker.create`.
"""

from importlib import import_module
from typing import Any

from tracking.errors import UserError

TRACKERS = {
    "fqtrack": "tracking.fqtrack",
    "gfetrack": "tracking.gfetrack",
}


def module(tracker: str, name: str) -> Any:
    if tracker not in TRACKERS:
        raise UserError(f"There is no tracker called {tracker!r}. This release has {', '.join(TRACKERS)}.")
    return import_module(f"{TRACKERS[tracker]}.{name}")
