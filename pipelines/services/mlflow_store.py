"""Where MLflow keeps runs and models: the team's server if one is named, or SQLite in the workspace."""

from __future__ import annotations

import os
import socket
import sqlite3
from contextlib import closing
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.request import urlopen

from filelock import FileLock

from pipelines.workspace import Workspace
from tracking.errors import UserError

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

    if team := team_uri():
        _require_server(team)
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
    artifacts = None if team_uri() else (folder(workspace) / "artifacts").as_uri()
    # Without this kind, MLflow's pages open on the views for language models.
    return client.create_experiment(project, artifacts, {"mlflow.experimentKind": "custom_model_development"})


def _require_server(uri: str) -> None:
    """MLflow would retry a mistyped address for minutes, in silence. Other faults are left to it."""
    if "@" in uri:  # urllib would take a user name for part of the host.
        return
    try:
        urlopen(f"{uri.rstrip('/')}/health", timeout=10).close()
    except (OSError, ValueError, HTTPException) as error:
        if isinstance(getattr(error, "reason", None), ConnectionRefusedError | socket.gaierror):
            raise UserError(f"No MLflow server answers at {uri}. Check MLFLOW_TRACKING_URI.") from error


def _relocate(home: Path, before: str) -> None:
    """MLflow records absolute paths, so a moved or copied workspace would use the old folder's files."""
    with closing(sqlite3.connect(home / "mlflow.db")) as database, database:
        for table, column in _LOCATIONS.items():
            change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
            database.execute(change, (f"{before}/artifacts", f"{home.as_uri()}/artifacts"))
