import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from pipelines.workspace.create import create

BIN = Path(sys.executable).parent


@dataclass
class Shell:
    """Runs the installed commands in a folder, as a user whose environment isn't active."""

    folder: Path

    def start(self, program, *arguments, under=(), env=None):
        return subprocess.Popen(
            [*map(str, under), BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"STARTED_IN": str(self.folder)} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, code=0, **options):
        process = self.start(*command, **options)
        out, err = process.communicate(timeout=1200)
        assert process.returncode == code, out + err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(command, code, out, err)

    def trackpipe(self, *arguments, **options):
        return self.run("trackpipe", *arguments, **options)

    def follow(self, *examples, code=0, env=None):
        """Runs lines from the docs, with the environment active. Returns all that they print."""
        env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"} | (env or {})
        script = ["bash", "-ec", "exec 2>&1\n" + "\n".join(examples)]
        done = subprocess.run(script, cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True)
        assert done.returncode == code and "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def dvc(self, *arguments):
        return self.run("dvc", *arguments).stdout


@pytest.fixture(scope="session")
def shell_in():
    return Shell


@pytest.fixture(scope="session")
def user_namespaces(require):
    require(not subprocess.run(["unshare", "-rm", "true"]).returncode, "needs Linux's user namespaces")


@pytest.fixture
def workspace(tmp_path):
    return create(tmp_path / "workspace")


@pytest.fixture
def shell(workspace):
    return Shell(workspace.root)
