"""The flow that a Prefect worker runs for each tick."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Completed, Failed, State

from pipelines.registry import webhook
from pipelines.schedule import IS_TICK, checkout
from pipelines.services import mlflow_store
from tracking.errors import UserError

FLOW = "trackpipe-tick"
_NEWS = ("Nothing to run", "Registered:", "Set aside", "Waiting")
_MAX_MESSAGE = 2000


@flow(name=FLOW, persist_result=False)
def tick(project: str, name: str, repository: str, ref: str) -> State[None]:
    """The lock is a file's, which ends with its holders. Prefect's own limit would keep a dead run's slot."""
    folder = get_current_settings().home / "checkouts" / project / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return Cancelled(name="Skipped", message="The last tick is still running.")
        try:
            if not mlflow_store.team_uri():
                raise UserError(
                    "The worker has no MLFLOW_TRACKING_URI, so nobody would see its models. "
                    "Set it, and start the worker again."
                )
            get_run_logger().info("Running %s in %s", checkout.update(folder, repository, ref), folder)
            return Completed(message=_run(folder, lock.fileno())[:_MAX_MESSAGE])
        except (UserError, OSError) as error:
            message = str(error)[:_MAX_MESSAGE]
            webhook.send("failed", project, f"The scheduled run {name} failed. {message}", schedule=name)
            return Failed(message=message)
        finally:
            APILogWorker.drain_all(timeout=5)  # Whoever follows the tick stops reading at its final state.


def _run(folder: Path, lock: int) -> str:
    """Passes the command's lines to Prefect's log, and returns those that sum it up."""
    lines, variables = [], {key: its for key, its in os.environ.items() if not key.startswith("PREFECT__")}
    with subprocess.Popen(
        [Path(sys.executable).with_name("trackpipe"), "tick"],
        cwd=folder,
        env=variables | {IS_TICK: "1"},
        pass_fds=[lock],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in filter(None, map(str.rstrip, process.stdout or ())):
                get_run_logger().info("%s", line)
                lines.append(line)
        except BaseException:  # The tick is cancelled.
            process.terminate()
            raise
    if process.returncode:
        _, _, cause = "\n".join(["", *lines]).partition("\nError: ")
        raise UserError(
            cause or f"trackpipe ended with the code {process.returncode}. See the tick's log in Prefect."
        )
    return " ".join(line for line in lines if line.startswith(_NEWS) or "): " in line)
