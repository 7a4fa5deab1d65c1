"""The training loop of every model."""

import copy
import json
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import BinaryIO

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn

from tracking.boxes import Array
from tracking.config import Schedule
from tracking.errors import UserError
from tracking.files import require_format
from tracking.nn import replay
from tracking.nn.precision import has_bfloat16
from tracking.training import conditions, optimiser, ranks
from tracking.training.curves import Point
from tracking.training.feed import Feed
from tracking.training.meter import Meter
from tracking.training.statistics import Statistics
from tracking.training.task import Batch, Task

CHECKPOINT_FORMAT = 1
CURVE_POINTS = 20
MAX_STEPS_PER_POINT = 1000
MAX_VALIDATION_BATCHES = 24
MAX_SKIPS_IN_A_ROW = 20

_TRAIN, _VALIDATE, _DROPOUT = range(3)
_COUNT = "count of "
_PROGRESS = ("step", "skips", "curve", "best", "_recent")


class Training[Data]:
    """A resumed run equals an unbroken one. In a process group, each process takes a part of every batch."""

    def __init__(
        self,
        new_task: Callable[[], Task[Data]],
        data: Data,
        held_out: Data | None,
        schedule: Schedule,
        seed: int,
        device: str,
        feeders: int = 0,
        threads: int = 1,
    ) -> None:
        """`feeders` are processes that draw samples ahead, which a GPU needs to keep busy.

        Each draws with so many `threads`, which helps where samples wait for a server.
        """
        if schedule.batch < 2 * ranks.count():
            raise UserError(
                f"Batch norm needs two samples on each of {ranks.count()} workers. Raise `batch`."
            )
        torch.manual_seed(seed)
        self.task, self.data, self.held_out = new_task(), data, held_out
        self.schedule, self.seed, self.device = schedule, seed, torch.device(device)
        self.feeders, self.threads = feeders, threads
        self.network = self.task.network
        self.modules = nn.ModuleList(filter(None, [self.network, self.task.scaffold])).to(self.device)
        ranks.synchronise_batch_norm(self.modules, self.device)
        if self.device.type == "cuda":
            self.modules.to(memory_format=torch.channels_last)
        replays = replay.is_used(self.device) and ranks.count() == 1  # Synchronised batch norm waits.
        self._replay = replay.Replayer(self.device) if replays else None
        self._statistics = Statistics(self.modules.train())
        self.weights = [weight for weight in self.modules.parameters() if weight.requires_grad]
        self.optimiser = optimiser.create(self.weights, set(self.task.slow), schedule)
        self.bfloat16 = schedule.mixed_precision and has_bfloat16(self.device)
        self.conditions = [conditions.present(self.device, schedule.micro_batch, self.bfloat16)]
        """Several, if it was resumed under others."""
        self.step = 0
        self.skips = 0
        """How many of the last steps were not finite, in a row."""
        self.speed: Point = {}
        """Up to the last point of the curve."""
        self._recent: dict[str, list[float]] = {}
        self.curve: list[Point] = []
        self.best: dict[str, Tensor] | None = None

    def run(self) -> Iterator[Point | None]:
        """Trains, and yields after each step: a new point of the curve, or None."""
        steps = self.schedule.steps
        interval = min(math.ceil(steps / CURVE_POINTS), MAX_STEPS_PER_POINT)
        meter = Meter(self.schedule.batch, self.device)
        feed = self._feed(self.data, _TRAIN)
        for batch in meter.timed(feed.batches(range(self.step, steps), self.device, self.feeders)):
            losses = self._learn(batch)
            self.step += 1
            self.skips = 0 if losses else self.skips + 1
            if self.skips >= min(MAX_SKIPS_IN_A_ROW, steps):
                raise UserError(f"Training diverged at step {self.step}. Lower its `rate` in params.yaml.")
            for name, value in losses.items():
                self._recent.setdefault(name, []).append(value)
            if self._recent and (self.step % interval == 0 or self.step == steps):
                point = {name: fmean(values) for name, values in self._recent.items()}
                self._recent, self.speed = {}, meter.read()
                self.curve.append({"step": self.step, **point, **self._validate(math.ceil(interval / 4))})
                meter.reset()
                yield self.curve[-1]
            else:
                yield None

    def redraw(self, slot: int, data: Data) -> None:
        """Draws a sample of the last step again."""
        self._feed(data, _TRAIN).draw(self.step - 1, slot)

    def _learn(self, batch: Batch) -> Point:
        """One step's losses. A batch whose gradient is not finite changes nothing, and has none."""
        rng = np.random.default_rng([self.seed, _DROPOUT, self.step, ranks.own()])
        torch.manual_seed(int(rng.integers(1 << 62)))
        for group in self.optimiser.param_groups:
            group["lr"] = group["share"] * optimiser.rate_at(self.step, self.schedule)
        unfreezing = math.ceil(self.schedule.unfreeze_at * self.schedule.steps)
        for weight in self.task.late:
            weight.requires_grad_(self.step >= unfreezing)
        if self._replay and self.step == unfreezing:  # Forgets the frozen steps, and frees their memory.
            self._replay = replay.Replayer(self.device)
        if not self.modules.training:
            self.modules.train()
        self.optimiser.zero_grad(set_to_none=not self._replay)  # A replay adds to the tensors that it saw.
        self._statistics.keep()
        losses = self._losses(batch)
        ranks.add_gradients(self.weights)
        if not nn.utils.clip_grad_norm_(self.weights, self.schedule.max_gradient or math.inf).isfinite():
            self._statistics.restore()
            return {}
        point = {name: loss.item() for name, loss in losses.items()}
        self.optimiser.step()
        return point

    @torch.no_grad()
    def _validate(self, batches: int) -> Point:
        if self.held_out is None:
            return {}
        self.modules.eval()
        ranks.share_statistics(self.modules)
        feed, steps = self._feed(self.held_out, _VALIDATE), range(min(batches, MAX_VALIDATION_BATCHES))
        loss = fmean(self._losses(batch)["loss"].item() for batch in feed.batches(steps, self.device))
        point, cost = {"val_loss": loss, **self.task.measure(self.held_out)}, self.task.best_by
        if cost and all(cost(point) < cost(earlier) for earlier in self.curve):
            self.best = copy.deepcopy(self.network.state_dict())
        return point

    def _feed(self, data: Data, stream: int) -> Feed:
        slots = ranks.own_slots(self.schedule.batch)
        return Feed(partial(_draw, self.task.sample, data), self.seed, stream, slots, self.threads)

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        """A whole batch's losses, and in training their gradients, however the batch is divided."""
        size = self.schedule.batch
        # Every process makes as many passes, since they meet in batch norm, which needs two samples.
        passes = math.ceil(size / ranks.count() / (self.schedule.micro_batch or size))
        passes = min(passes, size // ranks.count() // 2)
        counts = {_COUNT + name: count for name, count in ranks.total(self.task.counts(batch)).items()}
        totals: dict[str, Tensor] = {}
        for index in range(passes):
            part = {name: values[index::passes] for name, values in batch.items()} | counts
            if self._replay and self.modules.training:
                losses = self._replay("pass", self._pass, part)
            else:
                losses = self._pass(part)
            totals = {name: totals.get(name, 0) + loss for name, loss in losses.items()}
        return ranks.total(totals)

    def _pass(self, part: Batch) -> dict[str, Tensor]:
        """Some samples' share of the losses. They come with the whole batch's counts."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            losses = self.task.losses(part)
        shares = {
            k: n.clamp(min=1) / part[_COUNT + k].clamp(min=1) for k, n in self.task.counts(part).items()
        }
        share = len(next(iter(part.values()))) / self.schedule.batch
        losses = {name: loss * shares.get(name, share) for name, loss in losses.items()}
        losses = {"loss": torch.stack(list(losses.values())).sum(), **losses}
        if losses["loss"].requires_grad:
            losses["loss"].backward()
        return {name: loss.detach() for name, loss in losses.items()}

    def save_checkpoint(self, file: Path | BinaryIO) -> None:
        """It holds only tensors and plain values, and can be saved after any step."""
        state = {"modules": self.modules.state_dict(), "optimiser": self.optimiser.state_dict()}
        state |= {name: getattr(self, name) for name in (*_PROGRESS, "conditions")}
        torch.save({"format": CHECKPOINT_FORMAT, **state}, file)

    def load_checkpoint(self, file: Path | BinaryIO) -> None:
        state = torch.load(file, map_location=self.device, weights_only=True)
        require_format(state.get("format", 1), CHECKPOINT_FORMAT, "The checkpoint")
        self.modules.load_state_dict(state["modules"])
        self.optimiser.load_state_dict(state["optimiser"])
        optimiser.align(self.optimiser)
        vars(self).update({name: state[name] for name in _PROGRESS})
        self.conditions = [old for old in state["conditions"] if old not in self.conditions] + self.conditions

    def safetensors(self) -> bytes:
        state = self.best or self.network.state_dict()
        tensors = {name: tensor.cpu().contiguous() for name, tensor in state.items()}
        return save(tensors, {conditions.KEY: json.dumps(self.conditions)})


def _draw[Data](
    sample: Callable[[np.random.Generator, Data], dict[str, Array]], data: Data, rng: np.random.Generator
) -> dict[str, Array]:
    return sample(rng, data)
