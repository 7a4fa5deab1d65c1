"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Split = Annotated[str | None, Option("--split", help="An official split, such as val.")]
Layout = Annotated[str | None, Option("--layout", help="In place of the one that is recognised.")]
Yes = Annotated[bool, Option("--yes", help="Start even a training that needs days on this CPU.")]
TrackerName = Annotated[str, Argument(metavar="NAME", help="A tracker, such as fqtrack.")]
Model = Annotated[
    str,
    Option(metavar="REF", help="A bundle's folder, fqtrack (its champion), fqtrack/3 or fqtrack@candidate."),
]
