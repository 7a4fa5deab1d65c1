"""The team's services, a second Ray node with a disk of its own, and the means to break each."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import s3fs
from huggingface_hub.constants import HF_HUB_CACHE

HIDING = 'for folder in "$1" "$2"; do mount -t tmpfs none "$folder"; done; shift 2; exec "$@"'


def until(condition, process=None, seconds=600, pause=0.5):
    """Waits for a condition, which must come while the process lives."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert process is None or process.poll() is None, "".join(process.communicate())
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


class Node:
    """It sees neither the workspace nor the driver's backbones."""

    def __init__(self, name, shell, hidden, variables):
        self.name, self.shell, self.variables = name, shell, variables
        self.under = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDING, "-", hidden, HF_HUB_CACHE]

    def start(self):
        options = ("--name", self.name, "--cpus", 1, "--folder", self.shell.folder)
        self.process = self.shell.start(
            "trackpipe", "cluster", "join", *options, under=self.under, env=self.variables
        )
        assert "is a node of the cluster" in self.process.stdout.readline(), self.process.stderr.read()

    def family(self):
        return [(own := psutil.Process(self.process.pid)), *own.children(recursive=True)]

    def kill(self):
        """As a power cut would."""
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in self.family():
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)
        self.process.communicate()

    def stop(self):
        self.process.terminate()
        self.process.communicate()


class Rig:
    def __init__(self, team, node, shell):
        self.team, self.node, self.shell, self.variables = team, node, shell, team.variables()
        self.s3 = s3fs.S3FileSystem(
            key=self.variables["AWS_ACCESS_KEY_ID"],
            secret=self.variables["AWS_SECRET_ACCESS_KEY"],
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            use_listings_cache=False,
        )

    def trackpipe(self, *arguments, **options):
        return self.shell.trackpipe(*arguments, **options | {"env": self.variables | options.get("env", {})})

    def start(self, *arguments):
        return self.shell.start("trackpipe", *arguments, env=self.variables)

    def checkpoints(self):
        keys = self.s3.find("trackpipe/dvc/trackpipe/checkpoints")
        return sorted(int(Path(key).stem) for key in keys if key.endswith(".pt"))

    def advance(self, process, steps):
        """Waits until a checkpoint lies so many steps beyond the present one."""
        goal = max(self.checkpoints(), default=0) + steps
        until(lambda: max(self.checkpoints(), default=0) >= goal, process)
        assert len(self.checkpoints()) <= 4  # Two, one that a kill left, and the newest.

    def worker(self, on):
        """The training's process on the `head` or on the second `node`."""
        for process in self.node.family() if on == "node" else self.team.daemon("ray").family():
            with suppress(psutil.Error):
                if "RayTrainWorker" in " ".join(process.cmdline()):
                    return process
        raise AssertionError(f"No worker runs on the {on}.")

    def away(self, names, seconds):
        self.team.stop(names)
        time.sleep(seconds)
        self.team.start(names)

    def kill_driver(self, process):
        os.killpg(process.pid, signal.SIGKILL)
        return process.communicate()[1]


def files_with(secrets, *folders):
    found = subprocess.run(
        ["grep", "-rlsFf-", "--devices=skip", *folders],
        input="\n".join(secrets),
        capture_output=True,
        text=True,
    )
    return [Path(line) for line in found.stdout.splitlines()]
