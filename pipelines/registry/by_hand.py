"""What a person can decide."""

from contextlib import suppress

from pipelines.registry import CHAMPION, labels, webhook
from pipelines.registry.aliases import REPLACED, Change, person
from pipelines.registry.versions import Registry, Version
from tracking.errors import UserError


def promote(registry: Registry, version: Version, why: str) -> str:
    aliases = registry.aliases(version.tracker)
    with aliases.locked():
        if (before := aliases.number(CHAMPION)) == version.number:
            return f"{version} is the champion already."
        aliases.make(change := Change("promote", person(), why, version.number, before))
    return _announced(registry, "promoted", f"{version} is the champion.", str(version), change)


def rollback(registry: Registry, tracker: str, why: str) -> str:
    """Of two people who roll back at once, the second must not go a step further."""
    champion, aliases = registry.find(registry.tracker(tracker)), registry.aliases(tracker)
    with aliases.locked():
        if (last := aliases.finished) and last.action == "rollback":
            return f"Finished a rollback that was cut short. {tracker}/{last.champion} is the champion."
        if aliases.number(CHAMPION) != champion.number:
            raise UserError(f"Someone has just replaced {champion}. See `trackpipe history {tracker}`.")
        if REPLACED not in champion.record.tags:
            raise UserError(
                f"{champion} replaced no champion on record. Choose one with `trackpipe promote`."
            )
        earlier = registry.find(f"{tracker}/{champion.record.tags[REPLACED]}")
        aliases.make(change := Change("rollback", person(), why, earlier.number, champion.number))
    told = f"{earlier} is the champion again. Automatic promotion waits for `trackpipe release {tracker}`."
    return _announced(registry, "rolled back", told, str(earlier), change)


def release(registry: Registry, tracker: str, why: str) -> str:
    registry.find(registry.tracker(tracker))
    aliases = registry.aliases(tracker)
    with aliases.locked():
        if not aliases.hold():
            return f"Automatic promotion of {tracker} isn't waiting."
        champion = aliases.number(CHAMPION)
        aliases.make(Change("release", person(), why, champion, champion))
    return f"The gate may promote {tracker} again, from the next run."


def accept_labels(registry: Registry, tracker: str, why: str) -> str:
    """Just the changes that the gate last showed."""
    registry.find(registry.tracker(tracker))
    aliases, ledger = registry.aliases(tracker), labels.Ledger(registry, tracker)
    with aliases.locked():
        if not (names := ledger.awaiting()):
            return f"No change to {tracker}'s gate sequences is waiting."
        champion = aliases.number(CHAMPION)
        aliases.make(Change("accept labels", person(), why, champion, champion))
        ledger.accept()
    return f"Accepted the changes to {', '.join(names)}. The next run judges the candidate."


def _announced(registry: Registry, event: str, message: str, version: str, change: Change) -> str:
    with suppress(KeyboardInterrupt):  # The change is made. Whoever isn't told so would make it again.
        webhook.send(event, registry.project, message, version=version, who=change.who, why=change.why)
    return message
