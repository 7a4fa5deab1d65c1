"""The variables that keep the stack quiet. The tools read them on import, so they are set first."""

import os

QUIET = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Or under `uv run` Ray uploads the working folder.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On every system, this keeps Ray's listeners on loopback.
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}

_TEAM_PREFIXES = ("MLFLOW_", "OTEL_", "PREFECT_", "RAY_")


def quieten() -> None:
    os.environ.update(QUIET)
    unproxied = filter(
        None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1,localhost"]
    )
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(unproxied)


def forget_team() -> None:
    """Drops every variable that could point a tool at a shared service."""
    for name in list(os.environ):
        if name.upper().startswith(_TEAM_PREFIXES) and name not in QUIET:
            del os.environ[name]
