"""Every change of a champion, with who made it and why.

A change takes several calls. So it is first written down as pending, and whoever takes the lock next
finishes one that was cut short.
"""

import getpass
import json
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from pipelines.registry import CANDIDATE, CHAMPION, lock
from tracking.errors import UserError
from tracking.files import require_format

FORMAT = 1
OUTCOME, REASON, REPLACED = "gate", "gate.reason", "replaced"
"""A version's tags: what the gate or a person made of it, why, and the champion that it last replaced."""
MAX_REASON = 1000

_PENDING, _HOLD, _HISTORY = "pending", "hold", "history."


def person() -> str:
    email = subprocess.run(["git", "config", "user.email"], capture_output=True, text=True).stdout.strip()
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return email or f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


@dataclass(frozen=True)
class Change:
    action: Literal["promote", "rollback", "release", "accept labels"]
    who: str
    why: str
    champion: int | None
    """Afterwards."""
    before: int | None
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    def __post_init__(self) -> None:
        if len(self.why.encode()) > MAX_REASON:
            raise UserError(f"A reason holds up to {MAX_REASON:,} bytes. Shorten it.")


class Aliases:
    def __init__(self, client: MlflowClient, name: str) -> None:
        self._client, self._name = client, name
        self._confirm: Callable[[], None] | None = None
        self.finished: Change | None = None
        """One that was pending when the lock was last taken."""

    def number(self, alias: str) -> int | None:
        found = self._client.get_registered_model(self._name).aliases.get(alias)
        return None if found is None else int(found)

    def hold(self) -> Change | None:
        """The rollback after which automatic promotion waits."""
        return Change(**json.loads(held)) if (held := self._tags().get(_HOLD)) else None

    def history(self) -> list[Change]:
        entries = (text for key, text in sorted(self._tags().items()) if key.startswith(_HISTORY))
        return [Change(**json.loads(text)) for text in entries]

    @contextmanager
    def locked(self) -> Iterator[None]:
        with lock.held(self._client, self._name) as self._confirm:
            pending = self._tags().get(_PENDING)
            self.finished = self._finish(pending) if pending else None
            yield
        self._confirm = None

    def make(self, change: Change) -> None:
        """Call it under the lock."""
        assert self._confirm
        pending = json.dumps([len(self.history()), asdict(change)], ensure_ascii=False)
        self._confirm()
        self._client.set_registered_model_tag(self._name, _PENDING, pending)
        self._finish(pending)

    def _finish(self, pending: str) -> Change:
        client, name, (place, fields) = self._client, self._name, json.loads(pending)
        change, text = Change(**fields), json.dumps(fields, ensure_ascii=False)
        champion = str(change.champion)
        if change.action == "rollback":
            client.set_registered_model_tag(name, _HOLD, text)
        if change.action == "release" and self.hold():
            client.delete_registered_model_tag(name, _HOLD)
        if change.action == "promote":
            client.set_model_version_tag(name, champion, OUTCOME, "promoted")
            if change.before:
                client.set_model_version_tag(name, champion, REPLACED, str(change.before))
        if change.champion != change.before:
            client.set_registered_model_alias(name, CHAMPION, champion)
            if self.number(CANDIDATE) == change.champion:
                client.delete_registered_model_alias(name, CANDIDATE)
        client.set_registered_model_tag(name, f"{_HISTORY}{place:06}", text)
        client.delete_registered_model_tag(name, _PENDING)
        return change

    def _tags(self) -> dict[str, str]:
        tags = self._client.get_registered_model(self._name).tags
        require_format(int(tags.get("format", 1)), FORMAT, f"The registered model {self._name}")
        return tags


def create(client: MlflowClient, name: str) -> None:
    try:
        client.create_registered_model(name, {"format": str(FORMAT)})
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
