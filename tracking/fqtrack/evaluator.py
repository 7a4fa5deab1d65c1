"""The quality evaluator: a cascade of LSTMs that tells good frames from bad ones by their recent cues."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tracking.boxes import Array
from tracking.fqtrack.config import Evaluator, EvaluatorModel
from tracking.fqtrack.gate import CUES, GOOD_OVERLAP, HISTORY
from tracking.training.curves import Point
from tracking.training.task import Batch, Task

_SPANS = (HISTORY, 8, 3)
_RESPONSE_VECTOR = 4
_APPEARANCE_CUES = 2
_CONFIDENCE = 4
_PAPER_STRIDE = 4
_MEASURED_AT_ONCE = 128
_MOST_MEASURED = 512


class QualityEvaluator(nn.Module):
    cue_mean: Tensor
    cue_std: Tensor

    def __init__(self, settings: EvaluatorModel) -> None:
        super().__init__()
        width = settings.width
        self.response = nn.Sequential(
            *(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.MaxPool2d(3, stride=2)),
            *(nn.Conv2d(32, 64, 3), nn.ReLU()),
            *(nn.Conv2d(64, _RESPONSE_VECTOR, 1), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        )
        inputs = (_RESPONSE_VECTOR + CUES, width, width)
        self.cascade = nn.ModuleList(_lstm(size, width) for size in inputs)
        self.classifier = nn.Sequential(
            nn.Linear(width + _APPEARANCE_CUES, width), nn.ReLU(), nn.Linear(width, 2)
        )
        self.register_buffer("cue_mean", torch.zeros(CUES))
        self.register_buffer("cue_std", torch.ones(CUES))

    def describe(self, cues: Tensor, response: Tensor) -> Tensor:
        """The 11 values of each frame."""
        return torch.cat([self.response(response[:, None]), (cues - self.cue_mean) / self.cue_std], dim=1)

    def forward(self, history: Tensor) -> Tensor:
        """Logits of bad and good. Each LSTM reads the end of the one before, and starts from its state."""
        outputs, state = history, None
        for lstm, span in zip(self.cascade, _SPANS, strict=True):
            outputs, state = lstm(outputs[:, -span:], state)
        return self.classifier(torch.cat([outputs[:, -1], history[:, -1, -_APPEARANCE_CUES:]], dim=1))

    def judge(self, history: Tensor) -> Tensor:
        """The probability that the last frame is good."""
        return self(history).softmax(dim=1)[:, 1]


def _lstm(inputs: int, width: int) -> nn.LSTM:
    lstm = nn.LSTM(inputs, width, batch_first=True)
    nn.init.ones_(lstm.get_parameter("bias_ih_l0")[width : 2 * width])  # The forget gate.
    return lstm


@dataclass(frozen=True)
class Histories:
    """Rollouts laid end to end, and the frames in them that close a bad or a good history."""

    cues: Array
    response: Array
    ends: tuple[Array, Array]

    @classmethod
    def of(cls, record: dict[str, Array], settings: Evaluator) -> Self | None:
        """None if there are not both kinds."""
        stride = _PAPER_STRIDE if settings.recipe == "paper" else 1
        whole, overlap = (record["age"] >= HISTORY) & (record["age"] % stride == 0), record["overlap"]
        bad, good = (
            np.flatnonzero(whole & kind) for kind in (overlap <= settings.bad_overlap, overlap > GOOD_OVERLAP)
        )
        return cls(record["cues"], record["response"], (bad, good)) if len(bad) and len(good) else None

    def ending_at(self, ends: ArrayLike) -> dict[str, Array]:
        frames = _frames(ends)
        return {"cues": self.cues[frames], "response": self.response[frames].astype(np.float32)}


def _frames(ends: ArrayLike) -> Array:
    return np.add.outer(ends, np.arange(1 - HISTORY, 1))


def task(settings: Evaluator, training: Histories) -> Task[Histories]:
    network = QualityEvaluator(settings.model)
    paired = settings.recipe == "paper"
    scaled = slice(-_APPEARANCE_CUES if paired else _CONFIDENCE, None)
    network.cue_mean[scaled] = torch.tensor(training.cues.mean(axis=0)[scaled])
    network.cue_std[scaled] = torch.tensor(training.cues.std(axis=0)[scaled]).clamp(min=1e-6)

    def logits(batch: Batch) -> Tensor:
        response = batch["response"].flatten(0, -3)
        return network(network.describe(batch["cues"].flatten(0, -2), response).unflatten(0, (-1, HISTORY)))

    def losses(batch: Batch) -> dict[str, Tensor]:
        return {"cross_entropy": cross_entropy(logits(batch), batch["good"].flatten())}

    def margins(histories: Histories, ends: Array) -> Array:
        """Neighbouring histories share most of their frames, so each frame is described once."""
        tensor, found = partial(torch.as_tensor, device=network.cue_mean.device), []
        for some in np.array_split(ends, math.ceil(len(ends) / _MEASURED_AT_ONCE)):
            frames, places = np.unique(_frames(some), return_inverse=True)
            described = network.describe(
                tensor(histories.cues[frames]), tensor(histories.response[frames]).float()
            )
            found.append(network(described[tensor(places)]).diff(dim=1)[:, 0].cpu().numpy())
        return np.concatenate(found)

    def measure(histories: Histories) -> Point:
        ends = [kind[:: math.ceil(len(kind) / _MOST_MEASURED)] for kind in histories.ends]
        bad, good = (margins(histories, kind) for kind in ends)
        return {
            "val_balanced_accuracy": float((bad <= 0).mean() + (good > 0).mean()) / 2,
            "val_auroc": auroc(bad, good),
            "val_confidence_auroc": auroc(*(histories.cues[kind, _CONFIDENCE] for kind in ends)),
        }

    def cost(point: Point) -> float:
        return -point["val_balanced_accuracy"] if paired else point["val_loss"]

    return Task(network, partial(_sample, paired, training), losses, measure=measure, best_by=cost)


def _sample(
    paired: bool, training: Histories, rng: np.random.Generator, histories: Histories
) -> dict[str, Array]:
    kinds = [0, 1] if paired else [int(rng.integers(2))]
    drawn = histories.ending_at([rng.choice(histories.ends[k]) for k in kinds])
    if not paired and histories is training:
        _move_boxes(drawn["cues"], rng)
    return drawn | {"good": np.array(kinds)}


def _move_boxes(cues: Array, rng: np.random.Generator) -> None:
    """Their place and size would tell which video a history is from."""
    cues[..., :4] *= np.tile(np.exp(rng.uniform(-0.7, 0.7, 2)), 2)
    cues[..., :2] += rng.uniform(0, 0.8, 2) - cues[:, -1:, :2]


def auroc(bad: Array, good: Array) -> float:
    """The chance that a good frame scores above a bad one."""
    return float(np.sign(good[:, None] - bad).mean() + 1) / 2
