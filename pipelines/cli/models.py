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
    reference: Annotated[str, Argument(metavar="REF", help="fqtrack/3 or fqtrack@candidate.")], why: Why = ""
) -> None:
    """Make a version its tracker's champion, whatever the gate said.

    Example: trackpipe promote fqtrack@candidate --why "it holds on at night"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    terminal.out.print(by_hand.promote(registry, registry.find(reference), why))


def rollback(name: TrackerName, why: Why = "") -> None:
    """Bring back the champion before this one. Automatic promotion then waits for `release`.

    Example: trackpipe rollback fqtrack --why "it drifts on the harbour camera"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    terminal.out.print(by_hand.rollback(registry, name, why))


def release(name: TrackerName, why: Why = "") -> None:
    """Let the gate promote again after a rollback.

    Example: trackpipe release fqtrack --why "the labels are mended"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    terminal.out.print(by_hand.release(registry, name, why))


def accept_labels(name: TrackerName, why: Why = "") -> None:
    """Agree to the changed labels of gate sequences, which the gate has named.

    Example: trackpipe accept-labels fqtrack --why "tightened the boxes"
    """
    registry = open_registry()
    from pipelines.registry import by_hand

    terminal.out.print(by_hand.accept_labels(registry, name, why))


def open_registry() -> Registry:
    workspace = Workspace.find()
    from pipelines.registry.versions import Registry

    return Registry(workspace)
