"""What the launcher needs to know of a service, and what the services' definitions share."""

import os
import signal
import socket
import sys
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from pipelines.services.environment import QUIET
from pipelines.services.ports import LOOPBACK
from pipelines.team.daemon import Command
from pipelines.team.settings import Settings

PYTHON = (sys.executable, "-P")
PROBE_SECONDS = 5
_FOREIGN = ("AWS_", "MLFLOW_", "OTEL_", "PG", "PREFECT_", "RAY_", "WEED_")


@dataclass(frozen=True)
class Service:
    name: str
    command: Callable[[Settings, Path], Command]
    """Takes the service's own folder, and prepares it."""
    answers: Callable[[Settings], bool]
    furnish: Callable[[Settings], None] = lambda _settings: None
    """Makes what others expect to find in it, once it answers."""
    tidy: Callable[[Settings], None] = lambda _settings: None
    """Removes what it leaves outside its folder, once it has stopped."""
    needs: tuple[str, ...] = ()
    public_ports: tuple[str, ...] = ()
    loopback_ports: tuple[str, ...] = ()
    stop_signal: signal.Signals = signal.SIGTERM

    def addresses(self, settings: Settings) -> dict[str, tuple[str, int]]:
        """By the port's name. The first is the one for clients."""
        hosts = dict.fromkeys(self.public_ports, settings.host) | dict.fromkeys(self.loopback_ports, LOOPBACK)
        return {name: (host, settings.ports[name]) for name, host in hosts.items()}


def inherited(settings: Settings) -> dict[str, str]:
    """The caller's environment, less whatever could lead a service to some other server."""
    kept = {name: value for name, value in os.environ.items() if not name.upper().startswith(_FOREIGN)}
    unproxied = [kept.get("no_proxy") or kept.get("NO_PROXY"), "localhost", LOOPBACK, settings.host]
    return {
        **kept,
        **QUIET,
        **dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, unproxied))),
        "AWS_EC2_METADATA_DISABLED": "true",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "PYTHONUNBUFFERED": "1",
    }


def fetch(url: str, login: str = "", body: bytes | None = None) -> bytes | None:
    """None unless the request succeeds. `login` is `user:password`."""
    headers = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login else {}
    request = Request(url, body, headers | {"Content-Type": "application/json"})
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=PROBE_SECONDS) as response:
            return response.read()
    except OSError, HTTPException:
        return None


def listens(host: str, port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(PROBE_SECONDS)
        return probe.connect_ex((host, port)) == 0
