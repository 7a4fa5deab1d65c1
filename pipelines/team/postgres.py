"""PostgreSQL, which holds MLflow's and Prefect's records. Nothing else uses it, so it stays on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2

from pipelines.services.ports import LOOPBACK
from pipelines.team.daemon import Command
from pipelines.team.service import PROBE_SECONDS, Service, inherited
from pipelines.team.settings import USER, Settings
from tracking.errors import UserError

DATABASES = ("mlflow", "mlflow_users", "prefect")


def url(settings: Settings, driver: str, database: str) -> str:
    """Without the password, which could be logged with it. The drivers read that from `login`."""
    return f"postgresql+{driver}://{USER}@{LOOPBACK}:{settings.ports['postgres']}/{database}"


def login(settings: Settings) -> dict[str, str]:
    return {"PGPASSWORD": settings.secrets["postgres"]}


def _command(settings: Settings, home: Path) -> Command:
    programs = _programs(home / "data" / "PG_VERSION")
    seen, options = _without_root(home) if os.geteuid() == 0 else (home, {})
    variables = inherited(settings)
    if not (home / "data").exists():
        shutil.rmtree(home / "draft", ignore_errors=True)
        (home / "password").write_text(settings.secrets["postgres"])
        (home / "password").chmod(0o644)  # For the server's account. The folders above keep others out.
        initdb: list[str | Path] = [
            *(programs / "initdb", f"--pgdata={seen / 'draft'}", "--encoding=UTF8", "--locale=C"),
            *(f"--username={USER}", f"--pwfile={seen / 'password'}", "--auth=scram-sha-256"),
        ]
        try:
            made = subprocess.run(initdb, env=variables, capture_output=True, text=True, **options)
        finally:
            (home / "password").unlink()
        if made.returncode:
            raise UserError(
                f"PostgreSQL couldn't make its database in {home}: {made.stderr.strip()}\n"
                "Mend that, or give another --folder, and start again."
            )
        (home / "draft").rename(home / "data")
    arguments = [
        *(str(programs / "postgres"), "-D", str(seen / "data"), f"--port={settings.ports['postgres']}"),
        *(f"--listen_addresses={LOOPBACK}", "--unix_socket_directories="),
        "--log_min_error_statement=panic",  # A failed statement may hold a password's hash.
    ]
    return Command(arguments, variables, options)


def _programs(version_file: Path) -> Path:
    """Debian keeps them off the PATH, in a folder for each version. Data opens only in its own version."""
    version = version_file.read_text().strip() if version_file.exists() else "[1-9][0-9]"
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob(f"{version}/bin/initdb"), reverse=True)
    if candidates := debian + on_path:
        return candidates[0].parent
    raise UserError("PostgreSQL isn't installed. Install `postgresql`, from Debian or conda-forge.")


def _without_root(home: Path) -> tuple[Path, dict[str, Any]]:
    """PostgreSQL won't run as root, so it gets an ordinary account.

    That account can't pass through root's private folders, and reaches its own by an open descriptor.
    """
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    home.chmod(0o700)
    os.chown(home, account.pw_uid, account.pw_gid)
    descriptor = os.open(home, os.O_RDONLY)
    options = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "cwd": "/"}
    return Path(f"/proc/self/fd/{descriptor}"), options | {"pass_fds": [descriptor]}


def _connect(settings: Settings) -> Any:
    return psycopg2.connect(
        host=LOOPBACK,
        port=settings.ports["postgres"],
        dbname="postgres",
        user=USER,
        password=settings.secrets["postgres"],
        connect_timeout=PROBE_SECONDS,
    )


def _answers(settings: Settings) -> bool:
    try:
        _connect(settings).close()
    except psycopg2.OperationalError:
        return False
    return True


def _make_databases(settings: Settings) -> None:
    with closing(_connect(settings)) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        cursor.execute("SELECT datname FROM pg_database")
        for name in set(DATABASES) - {name for (name,) in cursor.fetchall()}:
            cursor.execute(f"CREATE DATABASE {name}")


SERVICE = Service(
    "postgres",
    _command,
    _answers,
    _make_databases,
    loopback_ports=("postgres",),
    stop_signal=signal.SIGINT,  # On SIGTERM it waits for its clients to leave.
)
