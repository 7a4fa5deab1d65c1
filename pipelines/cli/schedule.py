"""Commands on scheduled retraining."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from pipelines import terminal
from pipelines.cli.options import Json
from pipelines.services import prefect_team
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from pipelines.schedule.deployments import Schedules

app = Typer(help="Retrain on a schedule, from a git ref.", no_args_is_help=True)

Name = Annotated[str, Argument(metavar="[NAME]", help="The schedule's.")]
USUAL = "nightly"


@app.command()
def add(
    name: Name = USUAL,
    cron: Annotated[str, Option(metavar="LINE", help="Minute, hour, day, month and weekday.")] = "0 2 * * *",
    timezone: Annotated[str, Option(metavar="ZONE", help="Of the cron line.")] = "UTC",
    ref: Annotated[str | None, Option(help="A branch or a tag. By default, the present branch.")] = None,
    repository: Annotated[
        str | None, Option(metavar="URL", help="By default git's origin or, without one, this workspace.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a schedule, or replace one. Each tick runs what is committed at the ref, in its own checkout.

    Example: trackpipe schedule add nightly --cron "0 2 * * *" --timezone Europe/Berlin --ref main
    """
    (schedules := _schedules()).add(name, cron, timezone, ref, repository)
    _print(schedules, as_json)


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the project's schedules, each with its last tick.

    Example: trackpipe schedule list
    """
    _print(_schedules(), as_json)


@app.command()
def trigger(
    name: Name = USUAL,
    wait: Annotated[bool, Option("--wait", help="Show its log, and its result.")] = False,
    as_json: Json = False,
) -> None:
    """Start a tick now.

    Example: trackpipe schedule trigger nightly --wait
    """
    run = (schedules := _schedules()).trigger(name)
    terminal.err.print(f"The tick {run.name} is queued. {_workers()}")
    if wait:
        state = schedules.follow(run, terminal.err.print)
        result = {"tick": run.name, "state": state.name, "message": state.message}
        terminal.print_result(as_json, result, f"{state.name}. {state.message}")
        raise Exit(not state.is_completed())
    if as_json:
        terminal.print_json({"tick": run.name, "state": run.state_name, "message": None})


@app.command()
def pause(name: Name = USUAL, as_json: Json = False) -> None:
    """Stop a schedule from firing. A tick that is running goes on.

    Example: trackpipe schedule pause nightly
    """
    _schedules().pause(name, True)
    terminal.print_result(as_json, {"name": name, "paused": True}, f"{name} is paused.")


@app.command()
def resume(name: Name = USUAL, as_json: Json = False) -> None:
    """Let a paused schedule fire again.

    Example: trackpipe schedule resume nightly
    """
    _schedules().pause(name, False)
    terminal.print_result(as_json, {"name": name, "paused": False}, f"{name} fires again.")


@app.command()
def remove(name: Name = USUAL, as_json: Json = False) -> None:
    """Remove a schedule. Its versions stay, as does its checkout on the worker.

    Example: trackpipe schedule remove nightly
    """
    _schedules().remove(name)
    terminal.print_result(as_json, {"name": name}, f"Removed {name}.")


def _schedules() -> Schedules:
    workspace = Workspace.find()
    from pipelines.schedule.deployments import Schedules

    return Schedules(workspace)


def _print(schedules: Schedules, as_json: bool) -> None:
    described = schedules.described()
    if as_json:
        terminal.print_json(described)
        return
    for one in described:
        paused = " It is paused." * one["paused"]
        terminal.out.print('{name}: {ref} of {repository}, at "{cron}" in {timezone}.'.format(**one) + paused)
        if last := one["last"]:
            terminal.out.print(f"  Last tick, {last['at']}: {last['state']}. {last['message']}")
    needs = f"A schedule fires only while the Prefect server and a worker keep running. {_workers()}"
    terminal.out.print(needs if described else "There is no schedule. Add one with `trackpipe schedule add`.")


def _workers() -> str:
    if online := prefect_team.workers(prefect_team.POOL):
        return f"Workers online: {online}."
    return "No worker is online: on the services' machine, run `trackpipe services start worker`."
