"""Options that several commands share."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Yes = Annotated[bool, Option("--yes", help="Start even a training that needs days on this CPU.")]
Model = Annotated[
    str,
    Option(metavar="REF", help="A bundle's folder, fqtrack (its champion), fqtrack/3 or fqtrack@candidate."),
]
