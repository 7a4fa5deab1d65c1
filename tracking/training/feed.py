"""Batches of samples. A sample depends only on the seed, the stream, the step and its slot."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, default_collate

from tracking.boxes import Array
from tracking.training.task import Batch


@dataclass(frozen=True)
class Feed(Dataset[Batch]):
    sample: Callable[[np.random.Generator], dict[str, Array]]
    seed: int
    stream: int
    slots: range

    def __getitem__(self, step: int) -> Batch:
        rngs = (np.random.default_rng([self.seed, self.stream, step, slot]) for slot in self.slots)
        return default_collate([self.sample(rng) for rng in rngs])

    def batches(self, steps: range, device: torch.device, workers: int = 0) -> Iterator[Batch]:
        """With workers, that many processes draw the coming batches while this one trains."""
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            worker_init_fn=lambda _: cv2.setNumThreads(0),
            multiprocessing_context="fork" if workers else None,  # A task's functions can't be pickled.
        )
        for batch in loader:
            yield {name: values.to(device, non_blocking=True) for name, values in batch.items()}
