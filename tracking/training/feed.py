"""Batches of samples. A sample depends only on the seed, the stream, the step and its slot."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from tracking.boxes import Array
from tracking.training.task import Batch


@dataclass(frozen=True)
class Feed(Dataset[Batch]):
    sample: Callable[[np.random.Generator], dict[str, Array]]
    seed: int
    stream: int
    slots: range
    threads: int = 1

    def __getitem__(self, step: int) -> Batch:
        each = map if self.threads == 1 else _pool(self.threads).map
        samples = list(each(partial(self.draw, step), self.slots))
        return {name: torch.from_numpy(np.array([s[name] for s in samples])) for name in samples[0]}

    def draw(self, step: int, slot: int) -> dict[str, Array]:
        return self.sample(np.random.default_rng([self.seed, self.stream, step, slot]))

    def batches(self, steps: range, device: torch.device, workers: int = 0) -> Iterator[Batch]:
        """With workers, that many processes draw the coming batches while this one trains."""
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            worker_init_fn=_use_one_thread,
            multiprocessing_context="spawn" if workers else None,  # A fork can hang on a lock that it copied.
        )
        for batch in loader:
            yield {name: values.to(device, non_blocking=True) for name, values in batch.items()}


def _use_one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """It lasts, because each new thread would open the cache anew."""
    return ThreadPoolExecutor(threads)
