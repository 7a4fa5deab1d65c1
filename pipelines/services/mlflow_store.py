"""Where MLflow keeps runs and models: the team's server if one is named, or SQLite in the workspace."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient

_LOCATIONS = {"experiments": "artifact_location", "runs": "artifact_uri", "model_versions": "source"}


def team_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def folder(workspace: Workspace) -> Path:
    return workspace.state / "mlflow"


def local_uri(workspace: Workspace) -> str:
    return f"sqlite:///{folder(workspace) / 'mlflow.db'}"


def connect(workspace: Workspace) -> MlflowClient:
    import mlflow  # Takes seconds, which a run with nothing to do doesn't pay.

    if team_uri():
        return mlflow.MlflowClient()
    home = folder(workspace)
    home.mkdir(parents=True, exist_ok=True)
    uri, marker = local_uri(workspace), home / "location"
    with FileLock(home / "lock"):
        if not marker.exists():  # SQLite can't roll back a first migration that was killed.
            (home / "mlflow.db").unlink(missing_ok=True)
        elif (before := marker.read_text()) != home.as_uri():
            _relocate(home, before)
        client = mlflow.MlflowClient(uri, uri)
        client.search_experiments(max_results=1)
        if not marker.exists() or marker.read_text() != home.as_uri():
            (home / "location.draft").write_text(home.as_uri())
            (home / "location.draft").replace(marker)
    return client


def experiment(client: MlflowClient, workspace: Workspace, project: str) -> str:
    """The id of the project's experiment, which is made if it is new."""
    if found := client.get_experiment_by_name(project):
        if found.lifecycle_stage != "active":
            client.restore_experiment(found.experiment_id)
        return found.experiment_id
    return client.create_experiment(
        project, None if team_uri() else (folder(workspace) / "artifacts").as_uri()
    )


def _relocate(home: Path, before: str) -> None:
    """MLflow records absolute paths, so a moved or copied workspace would use the old folder's files."""
    with closing(sqlite3.connect(home / "mlflow.db")) as database, database:
        for table, column in _LOCATIONS.items():
            change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
            database.execute(change, (f"{before}/artifacts", f"{home.as_uri()}/artifacts"))
