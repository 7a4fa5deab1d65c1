"""The one Ray runtime that all stages of a run share: the team's cluster, or one of the run's own."""

import logging
import os
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import ray

from pipelines import cluster
from pipelines.cluster import contact
from pipelines.services import environment, processes

OBJECT_STORE_BYTES = 1 << 30
FOR_NODES = {"RAY_idle_worker_killing_time_threshold_ms": "120000"}
"""A worker that has imported PyTorch waits for the next stage. Ray would end it after a second."""

_FOR_WORKERS = environment.QUIET | {
    "OPENCV_FOR_THREADS_NUM": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1",  # Work that was given no GPU sees none.
}
"""Never credentials: Ray writes these to its logs."""


def start() -> None:
    """Call it on the main thread: Ray's processes die with their starter."""
    if ray.is_initialized():
        return
    os.environ.update(
        RAY_DATA_DISABLE_PROGRESS_BARS="1",
        RAY_TRAIN_HEALTH_CHECK_INTERVAL_S="0.5",
        RAY_TRAIN_METRICS_ENABLED="0",
    )
    if address := cluster.address():
        _connect(address)
    else:
        _start_own()


def _connect(address: str) -> None:
    if os.environ.get("RAY_AUTH_TOKEN"):
        os.environ.setdefault("RAY_AUTH_MODE", "token")
    _, head = contact.reach(address)
    with contact.explaining(address):
        ray.init(head, runtime_env={"env_vars": _FOR_WORKERS}, logging_level=logging.ERROR)


def _start_own() -> None:
    home = str(Path.home())
    with own_home() as state:
        (state / "token").write_text(secrets.token_hex(32))
        os.environ.pop("RAY_AUTH_TOKEN", None)
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN_PATH=str(state / "token"))
        # Workers that Ray starts ahead lack our variables, and it would wait for ever for one that dies.
        os.environ.update(RAY_enable_worker_prestart="0", RAY_prestart_worker_first_driver="0")
        os.environ.update(FOR_NODES)
        ray.init(
            address="local",
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            runtime_env={"env_vars": _FOR_WORKERS | {"HOME": home}},
            _temp_dir=str(state),
        )


@contextmanager
def own_home() -> Iterator[Path]:
    """A folder for Ray's state, which is also the home of the processes that start meanwhile."""
    # Not under the workspace, because a socket's path holds only 107 bytes.
    state, home = Path(tempfile.mkdtemp(prefix="ray-", dir="/tmp")), Path.home()
    processes.scratch_folders.append(state)
    # Without this file in its home, a Ray head probes the clouds' metadata addresses.
    (state / "ray_bootstrap_config.yaml").write_text("{}")
    (state / ".aws").symlink_to(home / ".aws")
    os.environ["HOME"], python = str(state), sys.executable
    if shlex.quote(python) != python:  # Ray starts its workers through a shell, and doesn't quote this.
        (state / "env").symlink_to(sys.prefix)
        sys.executable = str(state / "env" / Path(python).relative_to(sys.prefix))
    try:
        yield state
    finally:
        os.environ["HOME"], sys.executable = str(home), python
