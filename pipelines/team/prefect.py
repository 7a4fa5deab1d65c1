"""Prefect's server, on PostgreSQL and with a password, and the worker that starts scheduled runs."""

import json
from datetime import datetime
from pathlib import Path

from pipelines.services.prefect_team import POOL
from pipelines.team import postgres
from pipelines.team.daemon import Command, Daemon
from pipelines.team.service import PYTHON, Service, fetch, inherited
from pipelines.team.settings import Settings

_WORKER_NAME = "services"


def _server(settings: Settings, home: Path) -> Command:
    client = settings.variables("PREFECT_")
    arguments = [
        *(*PYTHON, "-m", "prefect", "server", "start"),
        *(f"--host={settings.host}", f"--port={settings.ports['prefect']}"),
    ]
    variables = {
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": client["PREFECT_API_AUTH_STRING"],
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": postgres.url(settings, "asyncpg", "prefect"),
        "PREFECT_SERVER_UI_API_URL": "/api",  # So that the pages work through a tunnel too.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "pages"),
    }
    return Command(arguments, inherited(settings) | client | postgres.login(settings) | variables)


def _server_answers(settings: Settings) -> bool:
    return fetch(f"{settings.url('prefect')}/api/health") is not None


def _worker(settings: Settings, home: Path) -> Command:
    arguments = [
        *(*PYTHON, "-m", "prefect", "worker", "start", f"--pool={POOL}", f"--name={_WORKER_NAME}"),
        *("--type=process", "--install-policy=never"),
    ]
    return Command(arguments, inherited(settings) | settings.variables() | {"PREFECT_HOME": str(home)})


def _worker_answers(settings: Settings) -> bool:
    """It has no port. The server must have heard from this process, and not just from an earlier one."""
    process = Daemon(settings.folder, "worker").process()
    login = settings.variables()["PREFECT_API_AUTH_STRING"]
    workers = fetch(f"{settings.url('prefect')}/api/work_pools/{POOL}/workers/filter", login, b"{}")
    return process is not None and any(
        (worker["name"], worker["status"]) == (_WORKER_NAME, "ONLINE")
        and datetime.fromisoformat(worker["last_heartbeat_time"]).timestamp() > process.create_time()
        for worker in json.loads(workers or "[]")
    )


SERVER = Service("prefect", _server, _server_answers, needs=("postgres",), public_ports=("prefect",))
WORKER = Service("worker", _worker, _worker_answers, needs=("prefect",))
