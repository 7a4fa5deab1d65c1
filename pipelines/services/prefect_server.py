"""The workspace's own Prefect server. As a program, it serves a socket until its standard input closes."""

import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock

from pipelines import terminal
from pipelines.services import ports, processes
from tracking.errors import UserError

START_SECONDS = 300


class PrefectServer:
    """Starts in the background, and points this process's Prefect client at itself."""

    def __init__(self, home: Path, port: int = 0, pages: bool = False) -> None:
        self._migrated = home / "migrated"
        home.parent.mkdir(exist_ok=True)
        self._starting = FileLock(home.with_suffix(".lock"))  # `ui` and `run` may start at once.
        self._starting.acquire()
        if not self._migrated.exists():  # SQLite can't roll back a first migration that was killed.
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
        with ports.listen(port) as listener:
            self.url = f"http://{ports.LOOPBACK}:{listener.getsockname()[1]}"
            os.environ.update(
                PREFECT_API_BLOCKS_REGISTER_ON_START="false",
                PREFECT_API_URL=f"{self.url}/api",
                PREFECT_HOME=str(home),
                PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "pages"),
            )
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno()), "pages" if pages else "api"],
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                start_new_session=True,  # It outlives a Ctrl-C, to record it.
            )

    def wait(self) -> None:
        try:  # The socket listens already, so the request waits in its queue.
            urlopen(f"{self.url}/api/health", timeout=START_SECONDS).close()
        except OSError as error:
            raise UserError(
                f"Prefect's server didn't start ({error}). Mend what {terminal.log_file} names."
            ) from error
        self._migrated.touch()
        self._starting.release()

    def stop(self) -> None:
        """Lets it write what it has been sent."""
        self._process.communicate(timeout=START_SECONDS)


def _serve(descriptor: int, pages: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(
        uvicorn.Config(create_app(ephemeral=not pages), log_level="warning", timeout_graceful_shutdown=2)
    )

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    processes.collect_garbage_seldom()
    _serve(int(sys.argv[1]), pages=sys.argv[2] == "pages")
    os._exit(0)
