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


@app.command()
def start(
    names: Names = None,
    folder: Folder = None,
    host: Host = None,
    ports: Ports = None,
    free_ports: FreePorts = False,
    cpus: Cpus = None,
) -> None:
    """Start services in the background, with those that they need. The folder remembers the options.

    Example: trackpipe services start
    """
    team = _team(folder)
    team.configure(host, _numbered(ports), cpus, free_ports)
    team.start(names or (), lambda name: terminal.err.print(f"{name} is running."))
    _print_status(team)
    option = f" --folder {shlex.quote(str(team.folder))}" if folder else ""
    terminal.out.print(f'To use them: eval "$(trackpipe services env{option})"')


@app.command()
def stop(names: Names = None, folder: Folder = None) -> None:
    """Stop services. Their data stays.

    Example: trackpipe services stop mlflow
    """
    (team := _team(folder)).stop(names or ())
    _print_status(team)


@app.command()
def status(folder: Folder = None, as_json: Json = False) -> None:
    """Say which services answer, and where.

    Example: trackpipe services status
    """
    if as_json:
        terminal.print_json(_team(folder).status())
    else:
        _print_status(_team(folder))


@app.command()
def env(folder: Folder = None) -> None:
    """Print the variables that lead a shell to the services. They include the credentials.

    Example: eval "$(trackpipe services env)"
    """
    for name, value in _team(folder).variables().items():
        terminal.out.print(f"export {name}={shlex.quote(value)}")


@app.command()
def configure(
    folder: Folder = None,
    host: Host = None,
    ports: Ports = None,
    free_ports: FreePorts = False,
    cpus: Cpus = None,
) -> None:
    """Write the settings and credentials, and start nothing. Prints the file, which Compose can read.

    Example: docker compose --env-file "$(trackpipe services configure)" -f infra/compose.yaml up
    """
    from pipelines.team.settings import FILE

    settings = _team(folder).configure(host, _numbered(ports), cpus, free_ports)
    terminal.out.print(str(settings.folder / FILE))


def _team(folder: Path | None) -> Team:
    from pipelines.team import Team

    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Team(folder or data / "trackpipe" / "services")


def _numbered(ports: list[str] | None) -> dict[str, int]:
    try:
        return {name: int(number) for name, number in (port.split("=") for port in ports or ())}
    except ValueError as error:
        raise UserError("Give --port as NAME=NUMBER, such as mlflow=5001.") from error


def _print_status(team: Team) -> None:
    columns = ["name", "state", "address", "pid"]
    terminal.print_table(columns, ([service[key] or "" for key in columns] for service in team.status()))
    terminal.out.print(f"Logs: {team.folder / 'logs'}")
