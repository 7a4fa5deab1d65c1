"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from tracking.trackers import TRACKERS

_REFERENCE = "A bundle's folder, fqtrack (its champion), fqtrack/3 or fqtrack@candidate."

Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Split = Annotated[str | None, Option("--split", help="An official split, such as val.")]
Layout = Annotated[str | None, Option("--layout", help="In place of the one that is recognised.")]
Yes = Annotated[bool, Option("--yes", help="Start even a training that needs days on this CPU.")]
TrackerName = Annotated[str, Argument(metavar="TRACKER", help=f"{' or '.join(TRACKERS)}.")]
Model = Annotated[str, Option(metavar="REF", help=_REFERENCE)]
Reference = Annotated[str, Argument(metavar="REF", help=_REFERENCE)]
