"""The model registry, in MLflow. A registered name is the project's and the tracker's, joined by a dash."""

CHAMPION, CANDIDATE = "champion", "candidate"
BUNDLE = "bundle"
"""The bundle's folder among its run's artifacts, and the version's tag that holds its hash."""
GIT_TAG = "git.tag"
SNAPSHOT, PARENTS = "workspace", "parents"
"""The folders, among those artifacts, of the workspace's records and of the bundles that it started from."""


def registered_name(project: str, tracker: str) -> str:
    return f"{project}-{tracker}"
