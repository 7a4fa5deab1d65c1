"""Messages from workers to the driver. One process carries them all, since each takes seconds to start."""

import uuid
from collections import defaultdict
from functools import cache
from typing import Any

import ray
from ray import cloudpickle

from pipelines.cluster import admission


class Mailbox:
    """Make it in the driver. Its messages outlast their senders."""

    def __init__(self) -> None:
        self._office, self._name = _office(), uuid.uuid4().hex

    def put(self, message: object) -> None:
        # As bytes, or the office would import PyTorch and Ray Train to read it.
        ray.get(self._office.put.remote(self._name, cloudpickle.dumps(message)))

    def take_all(self) -> list[object]:
        return [cloudpickle.loads(message) for message in ray.get(self._office.take_all.remote(self._name))]


class _Office:
    def __init__(self) -> None:
        self._boxes = defaultdict[str, list[bytes]](list)

    def put(self, box: str, message: bytes) -> None:
        self._boxes[box].append(message)

    def take_all(self, box: str) -> list[bytes]:
        return self._boxes.pop(box, [])


@cache
def _office() -> Any:
    return ray.remote(_Office).options(num_cpus=0, **admission.on(admission.own_node())).remote()
