"""Changes of champion on the team's MLflow, by several people at once and by one who is killed."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from pipelines.registry import aliases, by_hand, lock, registered_name
from pipelines.registry.labels import Ledger
from pipelines.registry.versions import Registry
from pipelines.workspace import params_file
from tracking.errors import UserError

pytestmark = pytest.mark.flow


@pytest.fixture
def connect(team, workspace, monkeypatch):
    """Gives a new client of a project with four versions, the first of them its champion."""
    for name, value in team.variables().items():
        monkeypatch.setenv(name, value)
    params_file.write(workspace, params_file.read(workspace, None, [f"project=p{uuid.uuid4().hex}"]))
    registry = Registry(workspace)
    aliases.create(registry.client, name := registered_name(registry.project, "fqtrack"))
    for _ in range(4):
        registry.client.create_model_version(name, "s3://trackpipe/none")
    promote(registry, 1)
    return lambda: Registry(workspace)


def promote(registry, number):
    return by_hand.promote(registry, registry.find(f"fqtrack/{number}"), "it is <b>better</b>")


def assert_consistent(registry):
    """Each change starts from the one before, and the last names the champion."""
    history = registry.aliases("fqtrack").history()
    assert all(later.before == earlier.champion for earlier, later in pairwise(history))
    assert registry.find("fqtrack").number == history[-1].champion
    return history


def test_people_who_promote_at_once_take_turns(connect):
    with ThreadPoolExecutor() as pool:
        list(pool.map(promote, [connect() for _ in range(3)], [2, 3, 4]))
    history = assert_consistent(registry := connect())
    assert sorted(change.champion for change in history) == [1, 2, 3, 4]
    for earlier in reversed(history[:-1]):
        by_hand.rollback(registry, "fqtrack", "")
        assert registry.find("fqtrack").number == earlier.champion
    with pytest.raises(UserError, match="replaced no champion"):
        by_hand.rollback(registry, "fqtrack", "")


def test_a_rollback_records_who_and_why_and_holds_until_it_is_released(connect, shell):
    promote(registry := connect(), 2)
    told = json.loads(shell.trackpipe("rollback", "fqtrack", "--why", "dérive", "--json").stdout)
    assert (told["champion"], told["held"]) == (1, True)
    assert "fqtrack/1 is the champion again" in told["message"]
    promote(registry, 3)
    hold = registry.aliases("fqtrack").hold()
    assert hold.why == "dérive" and "@" in hold.who
    by_hand.release(registry, "fqtrack", "")
    assert not registry.aliases("fqtrack").hold()
    assert [change.action for change in assert_consistent(registry)][2:] == ["rollback", "promote", "release"]


def test_the_lock_of_a_holder_on_another_machine_ends_and_that_holder_changes_nothing(connect, monkeypatch):
    slow, other = connect(), connect()
    monkeypatch.setattr(lock, "STALE_LOOKS", 2)
    with slow.aliases("fqtrack").locked():
        promote(other, 2)
        with pytest.raises(UserError, match="lost its lock"):
            slow.aliases("fqtrack").make(aliases.Change("promote", "slow", "", 3, 1))
    assert assert_consistent(other)[-1].champion == 2


def test_changed_gate_labels_wait_for_a_person(connect):
    ledger = Ledger(registry := connect(), "fqtrack")
    assert not ledger.changed({"a": "1"}) and not ledger.changed({"a": "1", "b": "1"})
    assert ledger.changed({"a": "1", "b": "2"}) == ledger.changed({"b": "2"}) == ["b"]
    assert "changes to b" in by_hand.accept_labels(registry, "fqtrack", "tighter")
    assert not ledger.changed({"a": "1", "b": "2"}) and ledger.changed({"b": "3"}) == ["b"]
    assert not ledger.changed({"b": "2"}) and not ledger.awaiting()
