"""Curves and scores over a set of sequences, each with equal weight."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tracking import boxes
from tracking.boxes import Array, first_visible
from tracking.errors import UserError
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.runs import Result

OVERLAPS = np.arange(21) * 0.05
DISTANCES = np.arange(51)
NORM_DISTANCES = np.arange(51) / 100

_AT_20 = 20


@dataclass(frozen=True)
class Scores:
    """Each curve has a row for each sequence."""

    success: Array
    precision: Array
    norm_precision: Array
    lost: dict[str, float]

    @classmethod
    def of(cls, protocol: str, truths: list[Array], results: list[Result]) -> Self:
        curves = []
        for truth, result in zip(truths, results, strict=True):
            if len(result.boxes) != len(truth):
                raise UserError(f"A result has {len(result.boxes)} rows, but its sequence has {len(truth)}.")
            overlap, distance, norm = (e[:, None] for e in PROTOCOLS[protocol].errors(truth, result.boxes))
            hits = (overlap > OVERLAPS, distance <= DISTANCES, norm <= NORM_DISTANCES)
            curves.append([hit.mean(axis=0) for hit in hits])
        success, precision, norm_precision = map(np.array, zip(*curves, strict=True))
        return cls(
            success, precision, norm_precision, _lost_scores(truths, results) if protocol == "clips" else {}
        )

    def by_sequence(self) -> dict[str, list[float]]:
        return {
            "auc": self.success.mean(axis=1).tolist(),
            "precision": self.precision[:, _AT_20].tolist(),
            "norm_precision": self.norm_precision[:, _AT_20].tolist(),
        }

    def summary(self) -> dict[str, float]:
        means = {name: float(np.mean(values)) for name, values in self.by_sequence().items()}
        return {"sequences": len(self.success), **means, **self.lost}


def _lost_scores(truths: list[Array], results: list[Result]) -> dict[str, float]:
    """How well the lost flag finds the frames without the target, pooled; nothing if there are none."""
    absent = np.concatenate([~boxes.is_valid(truth[first_visible(truth) + 1 :]) for truth in truths])
    flagged = np.concatenate([r.lost[first_visible(t) + 1 :] for t, r in zip(truths, results, strict=True)])
    if not absent.any():
        return {}
    hits = int((absent & flagged).sum())
    return {"lost_recall": hits / int(absent.sum()), "lost_precision": hits / max(1, int(flagged.sum()))}
