"""Trying again, a bounded number of times."""

import time
from collections.abc import Callable

from tracking.errors import UserError

ATTEMPTS = 7
FIRST_WAIT = 1.0
"""Seconds. Each further wait is twice the last."""
LONGEST_WAIT = 600.0

_NAP = 0.1


class Setback(Exception):
    """A failure that may pass. `wait` is the seconds that the server asked for."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def persist[T](
    attempt: Callable[[], T], name: str, check: Callable[[], None], reached: Callable[[], int] = lambda: 0
) -> T:
    """Repeats `attempt` after each setback. Getting further than ever before resets the count."""
    failures, furthest = 0, reached()
    while True:
        check()
        try:
            return attempt()
        except Setback as setback:
            if reached() > furthest:
                failures, furthest = 0, reached()
            failures += 1
            if failures == ATTEMPTS:
                raise UserError(
                    f"Could not download {name} in {ATTEMPTS} attempts: {str(setback).rstrip('.')}. "
                    "Check the address and the network, and try again; the download resumes."
                ) from None
            _wait(min(max(FIRST_WAIT * 2 ** (failures - 1), setback.wait), LONGEST_WAIT), check)


def _wait(seconds: float, check: Callable[[], None]) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        check()
        time.sleep(min(left, _NAP))
