"""A workspace: a git and DVC repository with dvc.yaml, params.yaml and data/."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from pipelines.services import environment
from tracking.errors import UserError
from tracking.files import require_format

FORMAT = 3

_FORMAT_KEY = "workspace_format:"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The workspace that holds a folder, by default the current one."""
        start = (start or Path.cwd()).resolve()
        root = next((folder for folder in (start, *start.parents) if is_workspace(folder)), None)
        if root is None:
            raise UserError(f"{start} is not in a workspace. Go to one, or make one with `trackpipe init`.")
        workspace = cls(root)
        require_format(max(workspace.format, FORMAT), FORMAT, root / "dvc.yaml")
        if workspace.isolation_marker.exists():
            environment.forget_team()
        return workspace

    @property
    def format(self) -> int:
        return int((self.root / "dvc.yaml").read_text("utf-8").split(_FORMAT_KEY)[1].split()[0])

    @property
    def state(self) -> Path:
        """What belongs to this machine, and to neither git nor DVC."""
        return self.root / ".trackpipe"

    @property
    def scratch(self) -> Path:
        """Drafts of outputs. It is emptied when the lock is taken, and when it is given back."""
        return self.state / "tmp"

    @property
    def isolation_marker(self) -> Path:
        """If it exists, the team's services are never used."""
        return self.state / "isolated"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One command at a time changes a workspace. The lock dies with its holder."""
        self.state.mkdir(exist_ok=True)
        holder = self.state / "holder"
        try:
            lock = FileLock(self.state / "lock").acquire(timeout=1)
        except Timeout:
            raise UserError(f"The workspace is in use by {holder.read_text()}. Wait for it to end.") from None
        with lock:
            holder.write_text(f"`trackpipe {' '.join(sys.argv[1:])}` (process {os.getpid()})")
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(exist_ok=True)
            self._link_command()
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def _link_command(self) -> None:
        """Lets the commands in dvc.yaml find this installation."""
        link = self.state / "bin" / "trackpipe"
        command = Path(sys.argv[0]).resolve()
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(command)


def is_workspace(folder: Path) -> bool:
    graph = folder / "dvc.yaml"
    return graph.is_file() and _FORMAT_KEY.encode() in graph.read_bytes()
