"""What the cluster has, and what a training takes of it."""

import time
from dataclasses import dataclass
from typing import Any

import ray

from pipelines import terminal
from pipelines.terminal import counted
from pipelines.workspace.params import Compute
from tracking.errors import UserError

MAX_CPUS = 8
QUIET_SECONDS = 20
"""Workers take about this long to start."""


@dataclass(frozen=True)
class Share:
    workers: int
    cpus: int
    """Each worker's."""
    gpu: bool

    def fits(self, node: dict[str, Any] | None = None) -> bool:
        """On the nodes that are alive, or on this one, were they idle."""
        offers = [_offer(node)] if node else _offers()
        places = (min(cpus // self.cpus, gpus) if self.gpu else cpus // self.cpus for cpus, gpus in offers)
        return sum(places) >= self.workers

    def __str__(self) -> str:
        each = counted(self.cpus, "CPU") + " and a GPU" * self.gpu + " each" * (self.workers > 1)
        return f"{counted(self.workers, 'worker')} with {each}"


def uses_gpu(compute: Compute) -> bool:
    return compute.device == "gpu" or (compute.device == "auto" and any(gpus for _, gpus in _offers()))


def share(compute: Compute, training: str, batch: int) -> Share:
    """Refuses a training that could never start."""
    gpu, workers = uses_gpu(compute), compute.workers_of(training, batch)
    for cpus in [compute.cpus[training]] if training in compute.cpus else range(_usual_cpus(gpu), 0, -1):
        if (wanted := Share(workers, cpus, gpu)).fits():
            return wanted
    settings = {
        f"lower compute.workers.{training}": workers > 1,
        f"lower compute.cpus.{training}": wanted.cpus > 1,
        "change compute.device": compute.device == "gpu",
    }
    remedy = ", or ".join(["Add a node with `trackpipe cluster join`", *filter(settings.get, settings)])
    raise UserError(f"{training} needs {wanted}, and Ray has {offered()}. {remedy}.")


def slots(compute: Compute) -> int:
    """How many stages may run side by side."""
    each = min([_usual_cpus(uses_gpu(compute)), *compute.cpus.values()])
    return max(1, sum(cpus // each for cpus, _ in _offers()))


def offered() -> str:
    cpus, gpus = (sum(offer[kind] for offer in _offers()) for kind in (0, 1))
    return f"{counted(cpus, 'CPU')} and {counted(gpus, 'GPU')} on {counted(len(_offers()), 'node')}"


class Waiting:
    """Says why work doesn't start. It gives up if the nodes that the work needs stay away."""

    def __init__(self, name: str, needs: Share, compute: Compute) -> None:
        self._name, self._needs, self._minutes = name, needs, compute.stall_minutes
        self._began = self._fitted = time.monotonic()
        self._said = ""

    def for_nodes(self) -> bool:
        if self._needs.fits():
            self._fitted = time.monotonic()
            return False
        lack = f"it needs {self._needs}, and Ray has {offered()}"
        if time.monotonic() - self._fitted > 60 * self._minutes:
            raise UserError(f"Too few nodes are left: {lack}. Bring them back and run again; it will resume.")
        self._say(f"waiting up to {self._minutes:g} min for nodes, as {lack}")
        return True

    def for_room(self) -> bool:
        if self.for_nodes():
            return True
        is_queued = any(group["state"] == "PENDING" for group in ray.util.placement_group_table().values())
        if is_queued and time.monotonic() - self._began > QUIET_SECONDS:
            self._say(f"waiting for other work to make room for {self._needs}")
        return is_queued

    def _say(self, text: str) -> None:
        if text != self._said:
            terminal.err.print(f"{self._name}: {text}")
        self._said = text


def _usual_cpus(gpu: bool) -> int:
    """Half a node, since small networks scale badly over threads; or a GPU's part of it."""
    parts = [cpus // max(2, gpus * gpu) for cpus, gpus in _offers() if cpus and (gpus or not gpu)]
    return max(1, min([MAX_CPUS, *parts]))


def _offers() -> list[tuple[int, int]]:
    return [_offer(node) for node in ray.nodes() if node["Alive"]]


def _offer(node: dict[str, Any]) -> tuple[int, int]:
    return int(node["Resources"].get("CPU", 0)), int(node["Resources"].get("GPU", 0))
