"""The training loop of every model."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, Generic

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor
from torch.utils.data import default_collate

from tracking.config import Schedule
from tracking.errors import UserError
from tracking.training.task import Batch, Data, Task

CURVE_POINTS = 20
MAX_STEPS_PER_POINT = 1000
MAX_VALIDATION_BATCHES = 24
MAX_SKIPS_IN_A_ROW = 20
MAX_GRADIENT_NORM = 10.0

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
        self.network = self.task.network.to(self.device)
        self.weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [w for w in self.weights if w.ndim > 1], "weight_decay": schedule.weight_decay},
            {"params": [w for w in self.weights if w.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, fused=True)
        self.bfloat16 = schedule.mixed_precision and _has_bfloat16(self.device)
        self.step = 0
        self.curve: list[dict[str, float]] = []
        self.best: dict[str, Tensor] | None = None

    def run(self) -> Iterator[dict[str, float] | None]:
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

    def _learn(self) -> dict[str, float]:
        """One step's losses. A batch whose gradient is not finite changes nothing, and has none."""
        torch.manual_seed(int(np.random.default_rng([self.seed, _DROPOUT, self.step]).integers(1 << 62)))
        for group in self.optimiser.param_groups:
            group["lr"] = rate_at(self.step, self.schedule)
        self.network.train()
        self.optimiser.zero_grad()
        statistics = [buffer.clone() for buffer in self.network.buffers()]
        losses = self._losses(self._batch(self.data, _TRAIN, self.step))
        losses["loss"].backward()
        if not torch.nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM).isfinite():
            for buffer, before in zip(self.network.buffers(), statistics, strict=True):
                buffer.copy_(before)
            return {}
        self.optimiser.step()
        return {name: loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def _validate(self, batches: int) -> dict[str, float]:
        if self.held_out is None:
            return {}
        self.network.eval()
        loss = fmean(
            self._losses(self._batch(self.held_out, _VALIDATE, index))["loss"].item()
            for index in range(min(batches, MAX_VALIDATION_BATCHES))
        )
        if self.task.keep_best and all(loss < point["val_loss"] for point in self.curve):
            self.best = copy.deepcopy(self.network.state_dict())
        return {"val_loss": loss}

    def _batch(self, data: Data, stream: int, step: int) -> Batch:
        rngs = (np.random.default_rng([self.seed, stream, step, slot]) for slot in range(self.schedule.batch))
        batch = default_collate([self.task.sample(rng, data) for rng in rngs])
        return {name: values.to(self.device) for name, values in batch.items()}

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            losses = self.task.losses(batch)
        return {"loss": torch.stack(list(losses.values())).sum(), **losses}

    def save_checkpoint(self, path: Path) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict()}
        torch.save({**state, "step": self.step, "curve": self.curve, "best": self.best}, path)

    def load_checkpoint(self, path: Path) -> None:
        state = torch.load(path, map_location=self.device, weights_only=True)
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.step, self.curve, self.best = state["step"], state["curve"], state["best"]

    def safetensors(self) -> bytes:
        state = self.best or self.network.state_dict()
        return save({name: tensor.cpu().contiguous() for name, tensor in state.items()})


def rate_at(step: int, schedule: Schedule) -> float:
    warm = min(1.0, (step + 1) / max(1.0, schedule.warmup * schedule.steps))
    return schedule.rate * warm * (1 + math.cos(math.pi * step / schedule.steps)) / 2


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
