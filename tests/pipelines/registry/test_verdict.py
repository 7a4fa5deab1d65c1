import numpy as np
import pytest

from pipelines.registry.verdict import Contest, weigh
from pipelines.workspace.params import Gate

NAMES = [f"clips/{number}" for number in range(40)]


@pytest.mark.parametrize(
    ("old", "new", "fps", "rules", "outcome", "cause"),
    [
        (0.05, 0.05, 90, {}, "promoted", "90% of its speed"),
        (-0.005, 0.2, 90, {}, "promoted", "+0.1"),
        (0, 0, 90, {}, "refused", "not surely better"),
        (-0.1, 0.3, 90, {}, "refused", "older ones fell"),
        (0.05, 0.05, 70, {}, "refused", "70.0 frames/s are under 80.0"),
        (0.05, 0.05, 110, {"min_fps": 120}, "refused", "under 120.0"),
        (0.05, 0.05, 90, {"promote": False}, "better", "by hand"),
    ],
)
def test_a_candidate_must_score_better_hold_the_older_sequences_and_keep_its_speed(
    old, new, fps, rules, outcome, cause
):
    gains = np.repeat([old, new], [10, 30]) + np.resize([0.002, -0.002], 40)
    scores = np.array([0.5 + gains, np.full(40, 0.5)])
    contest = Contest("fqtrack/1", dict(zip(NAMES, NAMES, strict=True)), set(NAMES[:10]), scores, [fps, 100])
    decision = weigh(contest, Gate(**rules))
    assert decision.outcome == outcome and cause in decision.reason
    assert list(decision.evidence["sequences"]) == NAMES
