"""One at a time changes a registered model, from whichever machine.

MLflow has no compare-and-swap. So each contender sets a tag and then reads them all, and goes on only if its
own is alone. Of two that do so at once, at least one sees the other's.
"""

import os
import random
import socket
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from tracking.errors import UserError

PREFIX = "lock."
STALE_LOOKS = 120
"""A holder needs a second or so. Counting looks needs no common clock, and doesn't count an outage."""
_PAUSE_SECONDS = 0.5


@contextmanager
def held(client: MlflowClient, name: str) -> Iterator[Callable[[], None]]:
    """Yields a check, to call before a change, that the others haven't given this holder up for dead."""
    own, sightings = PREFIX + uuid.uuid4().hex, Counter[str]()

    def others() -> dict[str, str]:
        tags = client.get_registered_model(name).tags
        return {key: holder for key, holder in tags.items() if key.startswith(PREFIX) and key != own}

    def drop(key: str) -> None:
        with suppress(MlflowException):
            client.delete_registered_model_tag(name, key)

    def confirm() -> None:
        if own not in client.get_registered_model(name).tags:
            raise UserError(f"This process was silent so long that it lost its lock on {name}. Try again.")

    try:
        while True:
            if not (rivals := others()):
                client.set_registered_model_tag(name, own, f"{os.getpid()}@{socket.gethostname()}")
                if not (rivals := others()):
                    break
                drop(own)
                own = PREFIX + uuid.uuid4().hex
            sightings.update(rivals.keys())
            for key, holder in rivals.items():
                if sightings[key] > STALE_LOOKS or _has_ended(holder):
                    drop(key)
            time.sleep(random.SystemRandom().uniform(0, 2 * _PAUSE_SECONDS))
        yield confirm
    finally:
        drop(own)


def _has_ended(holder: str) -> bool:
    process, _, host = holder.partition("@")
    return host == socket.gethostname() and not psutil.pid_exists(int(process))
