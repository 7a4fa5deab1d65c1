"""Where MLflow keeps runs and models: the team's server if one is named, or SQLite in the workspace."""

import os
import shlex
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from pipelines.downloads import redacted
from pipelines.workspace import Workspace
from tracking.errors import UserError

if TYPE_CHECKING:
    from mlflow import MlflowClient

_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def team_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def folder(workspace: Workspace) -> Path:
    return workspace.state / "mlflow"


def local_uri(workspace: Workspace) -> str:
    return "sqlite:///" + str(folder(workspace) / "mlflow.db").replace("%", "%25").replace("?", "%3F")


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
        try:
            client = mlflow.MlflowClient(uri, uri)
            client.search_experiments(max_results=1)
        except mlflow.MlflowException as error:
            if "out-of-date database schema" not in str(error):
                raise
            raise UserError(
                f"Another release of MLflow wrote {home}. "
                f"Back it up, and run `mlflow db upgrade {shlex.quote(uri)}`."
            ) from error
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


@cache  # A server that goes away later is waited for.
def _require_server(uri: str) -> None:
    """MLflow would retry a mistyped address for minutes, in silence."""
    from mlflow.exceptions import MlflowException
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    if not uri.startswith("http"):
        return
    search, shown = "/api/2.0/mlflow/experiments/search?max_results=1", redacted(uri)
    try:
        answer = http_request(
            get_default_host_creds(uri), search, "GET", max_retries=0, timeout=30, raise_on_status=False
        )
    except MlflowException as error:
        raise UserError(f"No MLflow server answers at {shown}. Check MLFLOW_TRACKING_URI.") from error
    if answer.status_code in (401, 403):
        raise UserError(
            f"MLflow at {shown} refuses this login. Set MLFLOW_TRACKING_USERNAME and "
            "MLFLOW_TRACKING_PASSWORD, which `trackpipe services env` prints."
        )
    if not answer.ok:
        raise UserError(
            f"{shown} answers {answer.status_code} {answer.reason}. "
            "Check MLFLOW_TRACKING_URI, and that the server's database is running."
        )


def _relocate(home: Path, before: str) -> None:
    """MLflow records absolute paths, so a moved or copied workspace would use the old folder's files."""
    with closing(sqlite3.connect(home / "mlflow.db")) as database, database:
        for table, column in _LOCATIONS:
            change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
            database.execute(change, (f"{before}/artifacts", f"{home.as_uri()}/artifacts"))
