"""MLflow's server: records in PostgreSQL, artifacts in S3 by way of the server, and a password."""

from pathlib import Path

from pipelines.team import postgres, s3
from pipelines.team.daemon import Command
from pipelines.team.service import PYTHON, Service, fetch, inherited
from pipelines.team.settings import USER, Settings

_AUTHENTICATION = """\
[mlflow]
database_uri = {database}
default_permission = READ
auth_cache_ttl_seconds = 60
"""  # Without the cache, each request hashes the password anew.


def _command(settings: Settings, home: Path) -> Command:
    users = postgres.url(settings, "psycopg2", "mlflow_users")
    (home / "auth.ini").write_text(_AUTHENTICATION.format(database=users))
    arguments = [
        *(*PYTHON, "-m", "mlflow", "server", "--app-name=basic-auth", "--workers=1"),
        *(f"--host={settings.host}", f"--port={settings.ports['mlflow']}"),
        f"--backend-store-uri={postgres.url(settings, 'psycopg2', 'mlflow')}",
        f"--artifacts-destination=s3://{s3.MLFLOW_BUCKET}",
        f"--allowed-hosts={settings.host}:*,localhost:*,127.0.0.1:*",
        f"--cors-allowed-origins={settings.url('mlflow')}",  # Or its own pages can't search or edit.
        # Its start-up hook would ask Docker for the containers of MLflow's assistant, to remove them.
        "--uvicorn-opts=--lifespan=off --no-access-log --timeout-graceful-shutdown=5",
    ]
    variables = {
        "MLFLOW_AUTH_ADMIN_PASSWORD": settings.secrets["mlflow"],
        "MLFLOW_AUTH_ADMIN_USERNAME": USER,
        "MLFLOW_AUTH_CONFIG_PATH": str(home / "auth.ini"),
        "MLFLOW_FLASK_SERVER_SECRET_KEY": settings.secrets["mlflow_session"],
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    return Command(
        arguments, inherited(settings) | settings.variables("AWS_") | postgres.login(settings) | variables
    )


def _answers(settings: Settings) -> bool:
    return fetch(f"{settings.url('mlflow')}/health") is not None


SERVICE = Service("mlflow", _command, _answers, needs=("postgres", "s3"), public_ports=("mlflow",))
