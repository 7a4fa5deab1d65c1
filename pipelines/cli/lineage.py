"""Commands on where versions came from."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit

from pipelines import terminal
from pipelines.cli.models import open_registry
from pipelines.cli.options import Json, TrackerName
from pipelines.workspace import Workspace

Reference = Annotated[
    str, Argument(metavar="REF", help="fqtrack (its champion), fqtrack/3 or fqtrack@candidate.")
]


def history(name: TrackerName, as_json: Json = False) -> None:
    """List a tracker's changes of champion, with who made them and why, and the gate's refusals.

    Example: trackpipe history fqtrack
    """
    registry = open_registry()
    from pipelines.registry.aliases import REASON

    versions = registry.versions(registry.tracker(name))
    changes = registry.aliases(name).history() if versions else []
    unpromoted = {str(v): v.record.tags[REASON] for v in versions if v.outcome not in (None, "promoted")}
    if as_json:
        terminal.print_json({"changes": list(map(asdict, changes)), "not_promoted": unpromoted})
        return
    rows = [(c.at[:16].replace("T", " "), c.action, f"{name}/{c.champion}", c.who, c.why) for c in changes]
    terminal.print_table(["time (UTC)", "action", "champion", "who", "why"], rows)
    for version, reason in unpromoted.items():
        terminal.out.print(f"{version} was not promoted. {reason}")


def diff(first: Reference, second: Reference, as_json: Json = False) -> None:
    """Show what differs between two versions: data, settings, code, environment, parent and scores.

    Example: trackpipe diff fqtrack fqtrack@candidate
    """
    registry = open_registry()
    from pipelines.registry import lineage

    pair = [registry.find(first), registry.find(second)]
    found = lineage.differences(*(registry.lineage(v) | {"score": registry.scores(v)} for v in pair))
    if as_json:
        terminal.print_json(found)
    elif found:
        rows = (
            (key, *("" if value is None else _shown(key, value) for value in values))
            for key, values in found.items()
        )
        terminal.print_table(["", *map(str, pair)], rows)
    else:
        terminal.out.print("Nothing on record differs.")


def _shown(key: str, value: object) -> object:
    """A table rounds numbers, which would hide a setting such as 0.0002."""
    return value if key.startswith("score.") else str(value)


def reproduce(reference: Reference, as_json: Json = False) -> None:
    """Train a version again from its stored data, and check the result. Your files are left alone.

    It exits with 1 if the result differs. Example: trackpipe reproduce fqtrack/3
    """
    workspace = Workspace.find()
    from pipelines.reproduce import retraining

    outcome = retraining.reproduce(workspace, reference)
    details = (f"  {line}" for line in outcome.details)
    terminal.print_result(as_json, asdict(outcome), outcome.summary(), *details)
    raise Exit(0 if outcome.matches else 1)
