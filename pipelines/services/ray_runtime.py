"""The one Ray runtime that all stages of a run share."""

import os
import secrets
import tempfile
from pathlib import Path

import ray

from pipelines.services import processes

MAX_THREADS = 8
OBJECT_STORE_BYTES = 1 << 30


def start() -> None:
    """Starts Ray on this machine. Call it on the main thread: Ray's processes die with their starter."""
    # Not under the workspace, because a socket's path holds only 107 bytes.
    state = Path(tempfile.mkdtemp(prefix="ray-", dir="/tmp"))
    processes.scratch_folders.append(state)
    # Without this file in its home, a Ray head probes the clouds' metadata addresses.
    (state / "ray_bootstrap_config.yaml").write_text("{}")
    (state / "token").write_text(secrets.token_hex(32))
    home = str(Path.home())
    os.environ.pop("RAY_ADDRESS", None)
    os.environ.update(
        HOME=str(state),
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN_PATH=str(state / "token"),
        RAY_DATA_DISABLE_PROGRESS_BARS="1",
        RAY_TRAIN_HEALTH_CHECK_INTERVAL_S="0.5",
        RAY_TRAIN_METRICS_ENABLED="0",
    )
    try:
        ray.init(
            address="local",
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            runtime_env={"env_vars": {"HOME": home, "OPENCV_FOR_THREADS_NUM": "1"}},
            _temp_dir=str(state),
        )
    finally:
        os.environ["HOME"] = home


def threads_per_training() -> int:
    """Half the machine, so that two trainings run side by side: small networks scale badly over threads."""
    return min(max(1, _cpus() // 2), MAX_THREADS)


def slots() -> int:
    """How many stages fit side by side."""
    return _cpus() // threads_per_training()


def has_gpu() -> bool:
    return bool(ray.cluster_resources().get("GPU"))


def _cpus() -> int:
    return max(1, int(ray.cluster_resources()["CPU"]))
