"""How fast a training goes, and what it takes. These differ from run to run, so they are not in the curve."""

import resource
import sys
import time
from collections.abc import Iterator

import torch

from tracking.training import ranks
from tracking.training.curves import Point
from tracking.training.task import Batch

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Meter:
    def __init__(self, batch: int, device: torch.device) -> None:
        self._batch, self._device = batch, device
        self.reset()

    def reset(self) -> None:
        self._began, self._waited, self._steps = time.perf_counter(), 0.0, 0

    def timed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        self.reset()
        asked = time.perf_counter()
        for batch in batches:
            self._waited += time.perf_counter() - asked
            self._steps += 1
            yield batch
            asked = time.perf_counter()

    def read(self) -> Point:
        """Since the last reset, and of the worst worker. Every worker must call it."""
        seconds = time.perf_counter() - self._began
        costs = {
            "data_wait_share": self._waited / seconds,
            "peak_memory_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT / 1e9,
        }
        if self._device.type == "cuda":
            costs["peak_gpu_memory_gb"] = torch.cuda.max_memory_allocated(self._device) / 1e9
        return {"samples_per_second": self._steps * self._batch / seconds} | ranks.worst(costs, self._device)
