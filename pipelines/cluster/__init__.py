"""A Ray cluster that outlives a run: its nodes, and what they must have in common."""

import os
from dataclasses import dataclass
from pathlib import Path

CACHE = "TRACKPIPE_CACHE"


def address() -> str | None:
    """The team's cluster. Without one, a run starts Ray for itself."""
    given = os.environ.get("RAY_ADDRESS", "").strip()
    return None if given in ("", "local") else given


def own_cache() -> Path:
    """This machine's, outside any workspace."""
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get(CACHE) or Path(caches, "trackpipe"))


@dataclass(frozen=True)
class NodeFolder:
    """A folder in the cache of whichever node uses it."""

    name: str

    def __fspath__(self) -> str:
        return str(own_cache() / self.name)
