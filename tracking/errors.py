"""The one exception that is the user's to fix."""

from collections.abc import Sequence

_MOST_SHOWN = 200


class UserError(Exception):
    """Bad input or settings. The message names the cause and the remedy, and needs no traceback."""


def refuse(headline: str, problems: Sequence[str]) -> None:
    """Raises one error that lists the problems, if there are any."""
    lines = [f"  - {problem}" for problem in problems[:_MOST_SHOWN]]
    if len(problems) > _MOST_SHOWN:
        lines.append(f"  ... and {len(problems) - _MOST_SHOWN} more")
    if lines:
        raise UserError("\n".join([f"{headline}:", *lines]))
