"""How often the gate promotes, in a seeded simulation: `python -m benchmarks.gate`."""

import numpy as np

from pipelines import terminal
from tracking.boxes import Array
from tracking.scoring import promotion

TRIALS, NIGHTS = 4000, 30
STEADY, ERRATIC = 0.0, 0.1
"""The chance that a model loses a sequence's target."""


def scores(rng: np.random.Generator, usual: Array, losing: float, gain: float = 0) -> Array:
    """A model's AUC on sequences with these usual scores. One that it loses keeps only a part of it."""
    kept = np.where(rng.random(len(usual)) < losing, rng.random(len(usual)), 1)
    return usual * kept + rng.normal(gain, 0.02, len(usual))


def promotes(candidate: Array, champion: Array) -> bool:
    return promotion.gain(candidate - champion, list(map(str, range(len(champion))))).is_better


def rate(families: int, losing: float, gain: float, trials: int = TRIALS) -> float:
    rng = np.random.default_rng(0)
    sets = rng.uniform(0.4, 0.85, (trials, families))
    return float(np.mean([promotes(scores(rng, s, losing, gain), scores(rng, s, losing)) for s in sets]))


def months(families: int, losing: float, trials: int = TRIALS // 10) -> Array:
    """How many equally good candidates each month promotes, against one gate set."""
    rng, counts = np.random.default_rng(0), np.zeros(trials)
    for month, usual in enumerate(rng.uniform(0.4, 0.85, (trials, families))):
        champion = scores(rng, usual, losing)
        for _ in range(NIGHTS):
            if promotes(candidate := scores(rng, usual, losing), champion):
                champion, counts[month] = candidate, counts[month] + 1
    return counts


if __name__ == "__main__":
    rows = []
    for name, losing in {"steady": STEADY, "erratic": ERRATIC}.items():
        for families in (promotion.MIN_FAMILIES, 30, 100):
            counts = months(families, losing)
            shares = [*(rate(families, losing, gain) for gain in (0, 0.02, 0.05)), (counts > 0).mean()]
            rows.append([name, families, *(f"{share:.1%}" for share in shares), f"{counts.mean():.2f}"])
    columns = ["models", "families", "no gain", "+0.02", "+0.05", "any in 30 nights", "mean in 30 nights"]
    terminal.print_table(columns, rows)
