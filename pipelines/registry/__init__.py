"""The model registry, in MLflow. A registered name is the project's and the tracker's, joined by a dash."""

import re
from pathlib import Path

from tracking.trackers import TRACKERS

CHAMPION, CANDIDATE = "champion", "candidate"
BUNDLE = "bundle"
"""The bundle's folder among its run's artifacts, and the version's tag that holds its hash."""
GIT_TAG = "git.tag"
SNAPSHOT, PARENTS = "workspace", "parents"
"""The folders, among those artifacts, of the workspace's records and of the bundles that it started from."""


def registered_name(project: str, tracker: str) -> str:
    return f"{project}-{tracker}"


def is_reference(text: str, folder: Path) -> bool:
    """Whether it names a version, and not the folder that it would be as a path."""
    return not (folder / "config.json").is_file() and re.split("[/@]", text)[0] in TRACKERS
