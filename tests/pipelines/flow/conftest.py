"""One tiny run of the whole flow, on the real stack, which the tests here examine or copy."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from pipelines.services import mlflow_store
from pipelines.workspace import Workspace
from tracking import pretrained
from tracking.config import Model
from tracking.datasets.generated import write_clips

TINY = [
    "split.val=0.57",
    "split.gate=0",
    "fqtrack.training.steps=40",
    "fqtrack.metricnet.training.steps=4",
    "fqtrack.rollout.frames=150",
    "fqtrack.rollout.throw_every=12",
    "fqtrack.evaluator.training.steps=4",
    "gfetrack.training.steps=6",
]
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
# strace can fail when a stopped process is killed, as a command's children are at its end. So the exit
# code (-D) and the errors are the command's alone.
STRACE = ["sh", "-c", 'exec strace -D -f --seccomp-bpf -qq -s0 "$@" 3>&2 2>/dev/null', "-"]
OWN_ERRORS = ["sh", "-c", 'exec "$@" 2>&3 3>&-', "-"]
SOCKET_CALLS = "trace=bind,connect,sendto"


def end_stuck_tracers():
    """Having failed, strace can also deadlock, and the command that has exited is then never reaped."""
    while True:
        time.sleep(2)
        for child in psutil.Process().children():
            with suppress(OSError, psutil.Error):
                if child.status() == psutil.STATUS_ZOMBIE:  # It may have let go of all but one thread.
                    threads = (file.read_text() for file in Path(f"/proc/{child.pid}/task").glob("*/status"))
                    for tracer in set(re.findall(r"TracerPid:\t([1-9]\d*)", "".join(threads))):
                        os.kill(int(tracer), signal.SIGKILL)


@pytest.fixture(scope="session")
def watched():
    """Gives a command's prefix that cuts it off the network and logs its socket calls, where that works."""
    pretrained.weights(Model().backbone)
    threading.Thread(target=end_stuck_tracers, daemon=True).start()

    def prefix(log):
        return [*LOOPBACK_ONLY, *STRACE, "-e", SOCKET_CALLS, "-o", log, *OWN_ERRORS]

    works = shutil.which("unshare") and not subprocess.run([*prefix("/dev/null"), "true"]).returncode
    return prefix if works else lambda _log: []


@pytest.fixture(scope="session")
def trained(tmp_path_factory, shell_in, watched):
    base = tmp_path_factory.mktemp("flow")
    write_clips(base / "train", count=6, frames=44, seed=0)
    write_clips(base / "test", count=2, frames=24, seed=1)
    shell_in(base).trackpipe("init", "tiny café")
    shell = shell_in(base / "tiny café")
    for role in ("train", "test"):
        shell.trackpipe("data", "add", f"my-{role}", base / role, "--role", role)
    shell.first_run = shell.trackpipe("run", *(f"--set={s}" for s in TINY), under=watched(base / "sockets"))
    return shell


@pytest.fixture
def copy(trained, shell_in, tmp_path):
    return shell_in(shutil.copytree(trained.folder, tmp_path / "copy", symlinks=True))


@pytest.fixture(scope="session")
def mlflow_of():
    return lambda shell: mlflow_store.connect(Workspace(shell.folder))


@pytest.fixture(scope="session")
def survivors():
    def of(shell):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                # Ray's workers overwrite their environment with their titles.
                if process.cwd() == str(shell.folder) or process.environ().get("STARTED_IN") == str(
                    shell.folder
                ):
                    found.append(process)
        return found

    return of
