"""Work goes only to nodes that have the driver's code and packages, and that reach the store."""

from collections.abc import Callable
from functools import cache, partial
from threading import Thread
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import RayError

from pipelines import cluster, terminal
from pipelines.cluster import installation
from pipelines.cluster.installation import Installation
from pipelines.services.processes import Stop
from tracking.errors import UserError, refuse

ANSWER_SECONDS = 180

_REFUSAL = "These nodes can't work for this run"
_REINSTALL = "Install the driver's trackpipe there, with its constraints.txt."

cloudpickle.register_pickle_by_value(installation)


def require(check_store: Callable[[], None]) -> None:
    refuse(_REFUSAL, [f"{name}: {fault}" for name, fault in faults(check_store) if fault])


def expect_a_worker(stop: Stop) -> None:
    """Stops the run if no worker process comes up, as Ray would try for ever. It doesn't wait."""

    def watch() -> None:
        if not ray.wait([ray.remote(num_cpus=0)(lambda: None).remote()], timeout=ANSWER_SECONDS)[0]:
            stop.request(UserError(f"Ray can't start a worker process. Mend what {terminal.log_file} names."))

    Thread(target=watch, daemon=True).start()


def faults(check_store: Callable[[], None]) -> list[tuple[str, str]]:
    """Each node's name, and what is wrong with it, if anything."""
    nodes = [node for node in ray.nodes() if node["Alive"]]
    answers = _ask(nodes, partial(installation.of_this_node, _packages()))
    found = {key: _differences(_own(), its) if isinstance(its, dict) else its for key, its in answers.items()}
    found |= _ask([node for node in nodes if not found[node["NodeID"]]], check_store)
    left = {node["NodeID"] for node in ray.nodes() if not node["Alive"]}  # Ray takes a while to miss one.
    return [(name_of(node), found[node["NodeID"]] or "") for node in nodes if node["NodeID"] not in left]


def guard() -> Callable[[], None]:
    """For workers to call, since a node may join after the run began."""
    return partial(_require_same, _own()) if cluster.address() else lambda: None


def name_of(node: dict[str, Any]) -> str:
    """`ray start` names a node by its address."""
    is_named = node["NodeName"] != node["NodeManagerAddress"]
    return node["NodeName"] if is_named else node["NodeManagerHostname"]


@cache
def own_node() -> dict[str, Any]:
    return next(node for node in ray.nodes() if node["NodeID"] == ray.get_runtime_context().get_node_id())


def on(node: dict[str, Any]) -> dict[str, Any]:
    """The options that tie a task or an actor to a node."""
    return {"label_selector": {"ray.io/node-id": node["NodeID"]}}


_packages = cache(installation.dependencies)


@cache
def _own() -> Installation:
    return installation.of_this_node(_packages())


def _require_same(drivers: Installation) -> None:
    if fault := _differences(drivers, _own()):
        raise UserError(f"The node {name_of(own_node())} can't work for this run: {fault}")


def _differences(drivers: Installation, its: Installation) -> str:
    differing = sorted(key for key in drivers | its if drivers.get(key) != its.get(key))
    files = [key for key in differing if "/" in key]
    told = [f"it has {key} {its.get(key)}, not {drivers.get(key)}" for key in differing if "/" not in key]
    if files:
        more = f" and {len(files) - 3} more files" if len(files) > 3 else ""
        told.append(f"its code differs in {', '.join(files[:3])}{more}")
    return f"{'; '.join(told)}. {_REINSTALL}" if told else ""


def _ask(nodes: list[dict[str, Any]], question: Callable[[], Any]) -> dict[str, Any]:
    """Each node's answer by its id or, as text, why it gave none."""
    task = ray.remote(num_cpus=0)(lambda: question())
    asked = {node["NodeID"]: task.options(**on(node)).remote() for node in nodes}
    ready, _ = ray.wait(list(asked.values()), num_returns=len(asked), timeout=ANSWER_SECONDS)
    answers: dict[str, Any] = {}
    for key, answer in asked.items():
        try:
            silent = "it doesn't answer. Open its ports to the other nodes, or stop it."
            answers[key] = ray.get(answer) if answer in ready else silent
        except RayError as error:
            answers[key] = str(getattr(error, "cause", error))
    return answers
