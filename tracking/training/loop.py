"""The training loop of every model."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Generic

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.utils.data import default_collate

from tracking.config import Schedule
from tracking.errors import UserError
from tracking.training import optimiser
from tracking.training.curves import Point
from tracking.training.task import Batch, Data, Task

CURVE_POINTS = 20
MAX_STEPS_PER_POINT = 1000
MAX_VALIDATION_BATCHES = 24
MAX_SKIPS_IN_A_ROW = 20

_TRAIN, _VALIDATE, _DROPOUT = range(3)


class Training(Generic[Data]):
    """A sample depends only on the seed, the step and its slot, so a resumed run equals an unbroken one."""

    def __init__(
        self,
        new_task: Callable[[], Task[Data]],
        data: Data,
        held_out: Data | None,
        schedule: Schedule,
        seed: int,
        device: str,
    ) -> None:
        torch.manual_seed(seed)
        self.task, self.data, self.held_out = new_task(), data, held_out
        self.schedule, self.seed, self.device = schedule, seed, torch.device(device)
        self.network = self.task.network
        self.modules = nn.ModuleList(filter(None, [self.network, self.task.scaffold])).to(self.device)
        self.weights = [weight for weight in self.modules.parameters() if weight.requires_grad]
        self.optimiser = optimiser.create(self.weights, set(self.task.slow), schedule)
        self.bfloat16 = schedule.mixed_precision and _has_bfloat16(self.device)
        self.step = 0
        self.curve: list[Point] = []
        self.best: dict[str, Tensor] | None = None

    def run(self) -> Iterator[Point | None]:
        """Trains, and yields after each step: a new point of the curve, when it is time to save, or None."""
        steps = self.schedule.steps
        interval = min(math.ceil(steps / CURVE_POINTS), MAX_STEPS_PER_POINT)
        recent: dict[str, list[float]] = defaultdict(list)
        skips = 0
        while self.step < steps:
            losses = self._learn()
            self.step += 1
            skips = 0 if losses else skips + 1
            if skips >= min(MAX_SKIPS_IN_A_ROW, steps):
                raise UserError(f"Training diverged at step {self.step}. Lower its `rate` in params.yaml.")
            for name, value in losses.items():
                recent[name].append(value)
            if recent and (self.step % interval == 0 or self.step == steps):
                point = {name: fmean(values) for name, values in recent.items()}
                recent.clear()
                self.curve.append({"step": self.step, **point, **self._validate(math.ceil(interval / 4))})
                yield self.curve[-1]
            else:
                yield None

    def _learn(self) -> Point:
        """One step's losses. A batch whose gradient is not finite changes nothing, and has none."""
        torch.manual_seed(int(np.random.default_rng([self.seed, _DROPOUT, self.step]).integers(1 << 62)))
        for group in self.optimiser.param_groups:
            group["lr"] = group["share"] * optimiser.rate_at(self.step, self.schedule)
        for weight in self.task.late:
            weight.requires_grad_(self.step >= self.schedule.unfreeze_at * self.schedule.steps)
        self.modules.train()
        self.optimiser.zero_grad()
        statistics = [buffer.clone() for buffer in self.modules.buffers()]
        losses = self._losses(self._batch(self.data, _TRAIN, self.step))
        if not nn.utils.clip_grad_norm_(self.weights, self.schedule.max_gradient or math.inf).isfinite():
            for buffer, before in zip(self.modules.buffers(), statistics, strict=True):
                buffer.copy_(before)
            return {}
        self.optimiser.step()
        return losses

    @torch.no_grad()
    def _validate(self, batches: int) -> Point:
        if self.held_out is None:
            return {}
        self.modules.eval()
        loss = fmean(
            self._losses(self._batch(self.held_out, _VALIDATE, index))["loss"]
            for index in range(min(batches, MAX_VALIDATION_BATCHES))
        )
        point, cost = {"val_loss": loss, **self.task.measure(self.held_out)}, self.task.best_by
        if cost and all(cost(point) < cost(earlier) for earlier in self.curve):
            self.best = copy.deepcopy(self.network.state_dict())
        return point

    def _batch(self, data: Data, stream: int, step: int) -> Batch:
        rngs = (np.random.default_rng([self.seed, stream, step, slot]) for slot in range(self.schedule.batch))
        batch = default_collate([self.task.sample(rng, data) for rng in rngs])
        return {name: values.to(self.device) for name, values in batch.items()}

    def _losses(self, batch: Batch) -> Point:
        """A batch's losses, and in training their gradients. In micro-batches both add up to the same."""
        size = self.schedule.batch
        parts = min(math.ceil(size / (self.schedule.micro_batch or size)), size // 2)  # Batch norm needs two.
        counts = self.task.counts(batch)
        totals: Point = defaultdict(float)
        for index in range(parts):
            part = {name: values[index::parts] for name, values in batch.items()}
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
                losses = self.task.losses(part)
            shares = {k: n.clamp(min=1) / counts[k].clamp(min=1) for k, n in self.task.counts(part).items()}
            share = len(range(index, size, parts)) / size
            losses = {name: loss * shares.get(name, share) for name, loss in losses.items()}
            losses = {"loss": torch.stack(list(losses.values())).sum(), **losses}
            if losses["loss"].requires_grad:
                losses["loss"].backward()
            for name, loss in losses.items():
                totals[name] += loss.item()
        return totals

    def save_checkpoint(self, path: Path) -> None:
        state = {"modules": self.modules.state_dict(), "optimiser": self.optimiser.state_dict()}
        torch.save({**state, "step": self.step, "curve": self.curve, "best": self.best}, path)

    def load_checkpoint(self, path: Path) -> None:
        state = torch.load(path, map_location=self.device, weights_only=True)
        self.modules.load_state_dict(state["modules"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.step, self.curve, self.best = state["step"], state["curve"], state["best"]

    def safetensors(self) -> bytes:
        state = self.best or self.network.state_dict()
        return save({name: tensor.cpu().contiguous() for name, tensor in state.items()})


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
