"""`trackpipe doctor`: the checks that a run makes, all at once and before any work."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pipelines import cluster, failures
from pipelines.compute import shelf
from pipelines.services import mlflow_store, prefect_team
from pipelines.shards import Shards
from pipelines.terminal import counted
from pipelines.workspace import Workspace, params_file
from pipelines.workspace.params import Params
from tracking.errors import UserError

LEAST_FREE_GB = 2


class Finding(NamedTuple):
    subject: str
    ok: bool
    message: str


def findings(workspace: Workspace) -> Iterator[Finding]:
    params = params_file.read(workspace)
    os.environ.update(MLFLOW_HTTP_REQUEST_MAX_RETRIES="0", PREFECT_CLIENT_MAX_RETRIES="0")
    yield _checked("disk", partial(_disk, workspace))
    yield (store := _checked("store", partial(_store, workspace, params)))
    yield _checked("MLflow", partial(_mlflow, workspace))
    yield _checked("Prefect", _prefect)
    yield (ray := _checked("Ray", _ray))
    if ray.ok and cluster.address():
        yield from _nodes(_shards(workspace, params) if store.ok else None)
    if ray.ok:
        yield from _trainings(params)


def _checked(subject: str, check: Callable[[], object]) -> Finding:
    try:
        return Finding(subject, True, str(check()))
    except Exception as error:
        return Finding(subject, False, failures.of_user(error) or failures.last_line(error))


def _disk(workspace: Workspace) -> str:
    if (free := shutil.disk_usage(workspace.root).free / 1e9) < LEAST_FREE_GB:
        raise UserError(f"Only {free:.1f} GB are free for the workspace. Make room there.")
    return f"{free:,.0f} GB free"


def _shards(workspace: Workspace, params: Params) -> Shards:
    from dvc.repo import Repo

    with Repo(str(workspace.root)) as repo:
        pushes = repo.config["core"].get("remote") and repo.cloud.get_remote().fs.protocol in ("local", "s3")
        storage = params.storage.model_copy(update={"place": "remote"} if pushes else {})
        return Shards.of(repo, workspace, storage)


def _store(workspace: Workspace, params: Params) -> str:
    if not (remote := _shards(workspace, params).remote):
        return "DVC's cache, on this machine"
    with shelf.probe(remote) as find:
        find()
    return f"{str(remote).removesuffix('/files/md5')} takes writes and reads"


def _mlflow(workspace: Workspace) -> str:
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    client = mlflow_store.connect(workspace)
    if not mlflow_store.team_uri():
        return "SQLite, in the workspace"
    [any_one] = client.search_experiments(max_results=1)
    try:
        get_artifact_repository(any_one.artifact_location).list_artifacts("doctor")
    except Exception as error:
        raise UserError("It answers, but can't list artifacts. Check the store that holds them.") from error
    return "the team's server answers, as do its database and its artifacts' store"


def _prefect() -> str:
    if not prefect_team.url():
        return "each run starts its own server"
    prefect_team.require()
    online = prefect_team.workers(prefect_team.POOL)
    return f"the team's server answers, and has {counted(online, 'worker')} for scheduled runs"


def _ray() -> str:
    from pipelines.compute import room
    from pipelines.services import ray_runtime

    ray_runtime.start()
    return f"{'the cluster' if cluster.address() else 'this machine'} has {room.offered()}"


def _nodes(shards: Shards | None) -> Iterator[Finding]:
    from pipelines.cluster import admission

    if shards and shards.shelf:
        with shelf.probe(shards.shelf) as find:
            faults, sound = admission.faults(find), "has this code and these packages, and sees the store"
    else:
        faults, sound = admission.faults(lambda: None), "has this code and these packages"
    return (Finding(f"node {name}", not fault, fault or sound) for name, fault in sorted(faults))


def _trainings(params: Params) -> Iterator[Finding]:
    from pipelines.compute import room

    stages = [f"train@{name}" for name in params.trackers]
    stages += [f"{kind}@{name}" for name in params.gated for kind in ("train_metricnet", "train_evaluator")]
    for stage in stages:
        for training, schedule in params.trainings(stage).items():
            yield _checked(stage, partial(room.share, params.compute, training, schedule.batch))
