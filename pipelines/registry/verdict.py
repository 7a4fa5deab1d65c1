"""What the gate decides, and the rule by which it weighs two models' figures."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from pipelines.workspace.params import Gate
from tracking.scoring import promotion
from tracking.scoring.promotion import Gain

Outcome = Literal["promoted", "refused", "better", "held", "labels changed", "undecidable"]

FINAL = ("promoted", "refused")
"""A version gets one try, or it would pass by luck in the end."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str
    evidence: dict[str, Any] = field(default_factory=dict)

    @property
    def awaits_a_person(self) -> bool:
        return self.outcome in ("held", "labels changed")


@dataclass(frozen=True)
class Contest:
    """The candidate's figures come first."""

    champion: str
    families: dict[str, str]
    """By sequence."""
    established: set[str]
    """The sequences that were there when the champion was registered."""
    scores: np.ndarray
    frame_rates: list[float]


def weigh(contest: Contest, rules: Gate) -> Decision:
    """New sequences may share the fault of the new training clips, so they can't outvote the older ones."""
    names, families = list(contest.families), np.array(list(contest.families.values()))
    differences, old = contest.scores[0] - contest.scores[1], np.isin(names, list(contest.established))
    gain = promotion.gain(differences, families.tolist())
    on_old = promotion.gain(differences[old], families[old].tolist()) if len({*families[old]}) > 1 else None
    fps, champions = contest.frame_rates
    floor = max(rules.min_fps, rules.min_speed * champions)
    evidence = {
        "champion": contest.champion,
        "gain": gain._asdict(),
        "gain_on_established": on_old and on_old._asdict(),
        "fps": {"candidate": fps, "champion": champions, "floor": floor},
        "sequences": {
            name: {"family": contest.families[name], "candidate": ours, "champion": theirs}
            for name, (ours, theirs) in zip(names, contest.scores.T.tolist(), strict=True)
        },
    }
    figure = f"Its AUC differs from {contest.champion}'s by {_text(gain)}"
    if not gain.is_better:
        return Decision("refused", f"{figure}, so its score is not surely better.", evidence)
    if on_old and on_old.is_worse:
        return Decision(
            "refused", f"{figure}, but its score on the older ones fell: {_text(on_old)}.", evidence
        )
    if fps < floor:
        return Decision("refused", f"{figure}, but its {fps:.1f} frames/s are under {floor:.1f}.", evidence)
    if not rules.promote:
        return Decision("better", f"{figure}. gate.promote is off, so promote it by hand.", evidence)
    return Decision("promoted", f"{figure}, at {fps / champions:.0%} of its speed.", evidence)


def _text(gain: Gain) -> str:
    return f"{gain.mean:+z.3f} [{gain.low:+z.3f}, {gain.high:+z.3f}] on {gain.families} gate videos"
