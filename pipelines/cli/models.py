"""Commands on the registry."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pipelines import terminal
from pipelines.cli.options import Json, TrackerName
from pipelines.workspace import Workspace
from tracking.trackers import TRACKERS

if TYPE_CHECKING:
    from pipelines.registry.versions import Registry

Why = Annotated[str, Option(metavar="TEXT", help="For the record, beside your git email or login.")]


def models(as_json: Json = False) -> None:
    """List the registered versions, with their headline scores.

    Example: trackpipe models --json
    """
    registry = open_registry()
    listed = [(version, registry.scores(version)) for name in TRACKERS for version in registry.versions(name)]
    if as_json:
        terminal.print_json(
            [
                {"name": v.tracker, "version": v.number, "aliases": v.aliases, "gate": v.outcome, **scores}
                for v, scores in listed
            ]
        )
    elif listed:
        sets = sorted({(key, name) for _, scores in listed for name in scores for key in scores[name]})
        rows = (
            (
                v.tracker,
                v.number,
                ", ".join(v.aliases),
                v.outcome or "",
                *(scores[name].get(key, "") for key, name in sets),
            )
            for v, scores in listed
        )
        terminal.print_table(
            ["name", "version", "aliases", "gate", *(" ".join(column) for column in sets)], rows
        )
    else:
        terminal.out.print("No model is registered yet. Train some with `trackpipe run`.")


def promote(
    reference: Annotated[str, Argument(metavar="REF", help="fqtrack/3 or fqtrack@candidate.")],
    why: Why = "",
    as_json: Json = False,
) -> None:
    """Make a version its tracker's champion, whatever the gate said.

    Example: trackpipe promote fqtrack@candidate --why "it holds on at night"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    version = registry.find(reference)
    _print_standing(registry, version.tracker, by_hand.promote(registry, version, why), as_json)


def rollback(name: TrackerName, why: Why = "", as_json: Json = False) -> None:
    """Bring back the champion before this one. Automatic promotion then waits for `release`.

    Example: trackpipe rollback fqtrack --why "it drifts on the harbour camera"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    _print_standing(registry, name, by_hand.rollback(registry, name, why), as_json)


def release(name: TrackerName, why: Why = "", as_json: Json = False) -> None:
    """Let the gate promote again after a rollback.

    Example: trackpipe release fqtrack --why "the labels are mended"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    _print_standing(registry, name, by_hand.release(registry, name, why), as_json)


def accept_labels(name: TrackerName, why: Why = "", as_json: Json = False) -> None:
    """Agree to the changed labels of gate sequences, which the gate has named.

    Example: trackpipe accept-labels fqtrack --why "tightened the boxes"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    _print_standing(registry, name, by_hand.accept_labels(registry, name, why), as_json)


def _print_standing(registry: Registry, name: str, message: str, as_json: bool) -> None:
    from pipelines.registry import CHAMPION

    if not as_json:
        terminal.out.print(message)
        return
    aliases = registry.aliases(name)
    champion, held = aliases.number(CHAMPION), bool(aliases.hold())
    terminal.print_json({"name": name, "champion": champion, "held": held, "message": message})


def open_registry() -> Registry:
    workspace = Workspace.find()
    from pipelines.registry.versions import Registry

    return Registry(workspace)
