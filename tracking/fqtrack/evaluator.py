"""The quality evaluator: a cascade of LSTMs that tells good frames from bad ones by their recent cues."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tracking.boxes import Array
from tracking.fqtrack.config import Evaluator, EvaluatorModel
from tracking.fqtrack.gate import CUES, HISTORY
from tracking.training.task import Batch, Task

GOOD_OVERLAP = 0.5

_SPANS = (HISTORY, 8, 3)
_RESPONSE_VECTOR = 4
_APPEARANCE_CUES = 2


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
        whole, overlap = record["age"] >= HISTORY, record["overlap"]
        bad, good = (
            np.flatnonzero(whole & kind) for kind in (overlap <= settings.bad_overlap, overlap > GOOD_OVERLAP)
        )
        return cls(record["cues"], record["response"], (bad, good)) if len(bad) and len(good) else None


def task(settings: Evaluator, training: Histories) -> Task[Histories]:
    network = QualityEvaluator(settings.model)
    unbounded = torch.from_numpy(training.cues[:, -_APPEARANCE_CUES:].copy())
    network.cue_mean[-_APPEARANCE_CUES:] = unbounded.mean(dim=0)
    network.cue_std[-_APPEARANCE_CUES:] = unbounded.std(dim=0).clamp(min=1e-6)

    def sample(rng: np.random.Generator, histories: Histories) -> dict[str, Array]:
        good = rng.integers(2)
        end = rng.choice(histories.ends[good]) + 1
        span = slice(end - HISTORY, end)
        return {
            "cues": histories.cues[span].copy(),
            "response": histories.response[span].astype(np.float32),
            "good": np.array(good),
        }

    def losses(batch: Batch) -> dict[str, Tensor]:
        frames = network.describe(batch["cues"].flatten(0, 1), batch["response"].flatten(0, 1))
        return {"cross_entropy": cross_entropy(network(frames.unflatten(0, (-1, HISTORY))), batch["good"])}

    return Task(network, sample, losses, keep_best=True)
