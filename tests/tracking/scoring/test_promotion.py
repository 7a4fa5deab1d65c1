import numpy as np
import pytest

from benchmarks import gate
from tracking.scoring import promotion


@pytest.mark.parametrize("losing", [gate.STEADY, gate.ERRATIC])
def test_at_most_one_in_twenty_equally_good_models_passes_at_the_smallest_gate_set(losing):
    assert gate.rate(promotion.MIN_FAMILIES, losing, gain=0, trials=2000) <= 0.05


def test_a_clear_gain_is_found():
    assert gate.rate(30, gate.STEADY, gain=0.05, trials=100) == 1


def test_copies_of_one_sequence_add_no_certainty():
    differences = np.random.default_rng(0).normal(0.01, 0.05, 10)
    once = promotion.gain(differences, list("abcdefghij"))
    assert promotion.gain(np.tile(differences, 9), list("abcdefghij") * 9) == pytest.approx(once)


def test_equal_scores_are_no_gain():
    assert not promotion.gain(np.zeros(12), list("abcdefghijkl")).is_better
