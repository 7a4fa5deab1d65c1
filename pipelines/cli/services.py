"""Commands on the services that a team shares."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from pipelines import terminal
from pipelines.cli.options import Json
from tracking.errors import UserError

if TYPE_CHECKING:
    from pipelines.team import Team

app = Typer(help="Start and stop a team's PostgreSQL, S3, MLflow, Prefect and Ray.", no_args_is_help=True)

Names = Annotated[
    list[str] | None,
    Argument(metavar="[NAME]...", help="postgres, s3, mlflow, prefect, worker or ray. By default, all."),
]
Folder = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        envvar="TRACKPIPE_SERVICES",
        help="For their data, logs and credentials. By default, ~/.local/share/trackpipe/services.",
    ),
]
Host = Annotated[
    str | None, Option(metavar="ADDRESS", help="This machine's IPv4 address, to let other machines in.")
]
Ports = Annotated[list[str] | None, Option("--port", metavar="NAME=NUMBER", help="Such as mlflow=5001.")]
FreePorts = Annotated[bool, Option("--free-ports", help="Give a new folder any ports that are free.")]
Cpus = Annotated[int | None, Option(min=0, metavar="N", help="How many the Ray head offers.")]

_OVERRIDING = ("AWS_ENDPOINT_URL_S3", "AWS_SECURITY_TOKEN", "AWS_SESSION_TOKEN")
"""Left over from another S3 server, these would be used along with ours, or in its place."""


@app.command()
def start(
    names: Names = None,
    folder: Folder = None,
    host: Host = None,
    ports: Ports = None,
    free_ports: FreePorts = False,
    cpus: Cpus = None,
    as_json: Json = False,
) -> None:
    """Start services in the background, with those that they need. The folder remembers the options.

    Example: trackpipe services start
    """
    team = _team(folder)
    team.configure(host, _numbered(ports), cpus, free_ports)
    team.start(names or (), lambda name: terminal.err.print(f"{name} is running."))
    _print_status(team, as_json)
    if not as_json:
        option = f" --folder {shlex.quote(str(team.folder))}" if folder else ""
        terminal.out.print(f'To use them: eval "$(trackpipe services env{option})"')


@app.command()
def stop(names: Names = None, folder: Folder = None, as_json: Json = False) -> None:
    """Stop services. Their data stays.

    Example: trackpipe services stop mlflow
    """
    (team := _team(folder)).stop(names or ())
    _print_status(team, as_json)


@app.command()
def status(folder: Folder = None, as_json: Json = False) -> None:
    """Say which services answer, and where.

    Example: trackpipe services status
    """
    _print_status(_team(folder), as_json)


@app.command()
def env(folder: Folder = None, as_json: Json = False) -> None:
    """Print the variables that lead a shell to the services. They include the credentials.

    Example: eval "$(trackpipe services env)"
    """
    variables = _team(folder).variables() | {name: "" for name in _OVERRIDING if os.environ.get(name)}
    lines = (f"export {name}={value and shlex.quote(value)}" for name, value in variables.items())
    terminal.print_result(as_json, variables, *lines)


@app.command()
def configure(
    folder: Folder = None,
    host: Host = None,
    ports: Ports = None,
    free_ports: FreePorts = False,
    cpus: Cpus = None,
    as_json: Json = False,
) -> None:
    """Write the settings and credentials, and start nothing. Prints the file, which Compose can read.

    Example: docker compose --env-file "$(trackpipe services configure)" -f infra/compose.yaml up
    """
    from pipelines.team.settings import FILE

    file = str(_team(folder).configure(host, _numbered(ports), cpus, free_ports).folder / FILE)
    terminal.print_result(as_json, {"file": file}, file)


def _team(folder: Path | None) -> Team:
    from pipelines.team import Team

    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Team(folder or data / "trackpipe" / "services")


def _numbered(ports: list[str] | None) -> dict[str, int]:
    try:
        return {name: int(number) for name, number in (port.split("=") for port in ports or ())}
    except ValueError as error:
        raise UserError("Give --port as NAME=NUMBER, such as mlflow=5001.") from error


def _print_status(team: Team, as_json: bool) -> None:
    if as_json:
        terminal.print_json(team.status())
        return
    columns = ["name", "state", "address", "pid"]
    terminal.print_table(columns, ([service[key] or "" for key in columns] for service in team.status()))
    terminal.out.print(f"Logs: {team.folder / 'logs'}")
