"""Commands on the registry."""

from typing import Annotated, Any

from typer import Argument

from pipelines import terminal
from pipelines.cli.options import Json
from pipelines.workspace import Workspace
from tracking.trackers import TRACKERS


def models(as_json: Json = False) -> None:
    """List the registered versions, with their success AUCs.

    Example: trackpipe models --json
    """
    workspace = Workspace.find()
    from pipelines.registry.versions import Registry

    registry = Registry(workspace)
    listed: list[dict[str, Any]] = [
        {"name": name, "version": version.number, "aliases": version.aliases, "auc": registry.scores(version)}
        for name in TRACKERS
        for version in registry.versions(name)
    ]
    if as_json:
        terminal.print_json(listed)
    elif listed:
        sets = sorted({key for row in listed for key in row["auc"]})
        rows = (
            (row["name"], row["version"], ", ".join(row["aliases"]), *(row["auc"].get(k, "") for k in sets))
            for row in listed
        )
        terminal.print_table(["name", "version", "aliases", *sets], rows)
    else:
        terminal.out.print("No model is registered yet. Train some with `trackpipe run`.")


def promote(
    reference: Annotated[str, Argument(metavar="REF", help="fqtrack/3 or fqtrack@candidate.")],
) -> None:
    """Make a version its tracker's champion.

    Example: trackpipe promote fqtrack@candidate
    """
    workspace = Workspace.find()
    from pipelines.registry.versions import Registry

    registry = Registry(workspace)
    version = registry.find(reference)
    registry.promote(version)
    terminal.out.print(f"{version} is the champion.")
