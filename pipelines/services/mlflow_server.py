"""MLflow's pages, for the workspace's own store."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

from pipelines import terminal
from pipelines.services import mlflow_store, ports
from pipelines.services.processes import Stop
from pipelines.workspace import Workspace
from tracking.errors import UserError


def start(workspace: Workspace, port: int, stop: Stop) -> str:
    """Returns the address, once it answers."""
    ports.listen(port).close()
    mlflow_store.connect(workspace)
    server = subprocess.Popen(
        [
            *(sys.executable, "-P", "-m", "mlflow", "server", "--workers", "1"),
            *("--host", ports.LOOPBACK, "--port", str(port)),
            *("--backend-store-uri", mlflow_store.local_uri(workspace)),
            "--uvicorn-opts=--lifespan=off",  # Its start-up hook would call Docker.
        ],
        cwd=mlflow_store.folder(workspace),
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )
    url = f"http://{ports.LOOPBACK}:{port}"
    while server.poll() is None:
        stop.check()
        with suppress(OSError), urlopen(f"{url}/health", timeout=1):
            return url
        time.sleep(0.2)
    raise UserError(f"MLflow's server didn't start. Mend what {terminal.log_file} names, and try again.")
