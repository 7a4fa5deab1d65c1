"""The gate sequences' labels as they were first seen or last accepted. They are kept in MLflow."""

from typing import Any

from pipelines.registry import registered_name
from pipelines.registry.versions import Registry

_RUN, _FILE = "labels", "labels.json"


class Ledger:
    """Use it under the registered model's lock."""

    def __init__(self, registry: Registry, tracker: str) -> None:
        self._registry, self._name = registry, registered_name(registry.project, tracker)

    def changed(self, present: dict[str, str]) -> list[str]:
        """Takes each sequence's hash. New ones are entered, and changed ones await a person."""
        before = self._read()
        accepted = present | before["accepted"]
        awaiting = {name: own for name, own in present.items() if accepted[name] != own}
        elsewhere = {name: own for name, own in before["awaiting"].items() if name not in present}
        if (after := {"accepted": accepted, "awaiting": elsewhere | awaiting}) != before:
            self._write(after)
        return sorted(awaiting)

    def awaiting(self) -> list[str]:
        return sorted(self._read()["awaiting"])

    def accept(self) -> None:
        ledger = self._read()
        self._write({"accepted": ledger["accepted"] | ledger["awaiting"], "awaiting": {}})

    def _run(self) -> str | None:
        return self._registry.client.get_registered_model(self._name).tags.get(_RUN)

    def _read(self) -> dict[str, Any]:
        run = self._run()
        return self._registry.read_json(run, _FILE) if run else {"accepted": {}, "awaiting": {}}

    def _write(self, ledger: dict[str, Any]) -> None:
        """In a new run, so that it changes at once and the earlier ones stay on record."""
        client = self._registry.client
        run = client.create_run(self._registry.experiment(), run_name=f"labels of {self._name}").info.run_id
        client.log_dict(run, ledger, _FILE)
        client.set_terminated(run)
        client.set_registered_model_tag(self._name, _RUN, run)
