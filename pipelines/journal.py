"""The record of runs in MLflow. Only the driver writes it."""

import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from time import time_ns
from typing import Any

from mlflow.entities import Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from pipelines.downloads import redacted
from pipelines.services import mlflow_store
from pipelines.workspace import Workspace, fingerprint
from tracking.config import flattened

_MAX_TAG = 5000


class Journal:
    """Make one only while the workspace is locked: it takes the workspace's open runs for dead ones."""

    def __init__(self, workspace: Workspace, project: str) -> None:
        self.client = mlflow_store.connect(workspace)
        self._experiment = mlflow_store.experiment(self.client, workspace, project)
        self._owner = fingerprint.of_value([socket.gethostname(), str(workspace.root)])
        self._logged: dict[str, set[tuple[str, int]]] = {}
        still_open = f"attributes.status = 'RUNNING' and tags.workspace = '{self._owner}'"
        for orphan in self.client.search_runs([self._experiment], still_open):
            self._fail(orphan.info.run_id, "its process was killed")

    @contextmanager
    def run(
        self, name: str, params: dict[str, Any], parent: str | None = None, inputs: str | None = None
    ) -> Iterator[str]:
        """Yields the id of a run that ends as finished or, with the cause in its `error` tag, as failed.

        Given a digest of its `inputs`, it goes on with a failed run that had the same.
        """
        given = {"workspace": self._owner, "mlflow.parentRunId": parent, "inputs": inputs}
        tags = {key: value for key, value in given.items() if value}
        run_id = inputs and self._reopen(tags)
        run_id = run_id or self.client.create_run(self._experiment, tags=tags, run_name=name).info.run_id
        try:
            logged = [Param(key, redacted(str(value))) for key, value in flattened(params).items()]
            self.client.log_batch(run_id, params=logged)
            yield run_id
        except BaseException as error:
            with suppress(MlflowException):  # It would hide the cause. The next journal closes the run.
                self._fail(run_id, str(error) or type(error).__name__)
            raise
        self.client.set_terminated(run_id)

    def log(self, run_id: str, metrics: Mapping[str, float], step: int = 0) -> None:
        metric = partial(Metric, timestamp=time_ns() // 1_000_000, step=step)
        logged = self._logged.setdefault(run_id, set())  # A resumed training repeats some steps.
        if new := [
            metric(name, float(value)) for name, value in metrics.items() if (name, step) not in logged
        ]:
            self.client.log_batch(run_id, new)
            logged.update((name, step) for name in metrics)

    def attach(self, run_id: str, folder: Path) -> None:
        self.client.log_artifacts(run_id, str(folder), folder.name)

    def _reopen(self, tags: dict[str, str]) -> str | None:
        same = f"tags.workspace = '{self._owner}' and tags.inputs = '{tags['inputs']}'"
        last = self.client.search_runs([self._experiment], same, max_results=1)
        if not last or last[0].info.status != "FAILED":
            return None
        run_id = last[0].info.run_id
        history = (m for key in last[0].data.metrics for m in self.client.get_metric_history(run_id, key))
        self._logged[run_id] = {(metric.key, metric.step) for metric in history}
        self.client.log_batch(run_id, tags=[RunTag(*tag) for tag in tags.items()])
        self.client.update_run(run_id, "RUNNING")
        self.client.delete_tag(run_id, "error")
        return run_id

    def _fail(self, run_id: str, cause: str) -> None:
        self.client.set_tag(run_id, "error", cause[:_MAX_TAG])
        self.client.set_terminated(run_id, "FAILED")
