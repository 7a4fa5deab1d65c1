import numpy as np
import pytest

from tracking.scoring.intervals import Estimate, estimate


@pytest.mark.parametrize(("count", "student"), [(2, 12.7062), (3, 4.3027), (11, 2.2281), (1001, 1.9623)])
def test_one_seed_or_one_sequence_gives_students_interval(count, student):
    sample = np.random.default_rng(0).random(count)
    margin = student * sample.std(ddof=1) / np.sqrt(count)
    for scores in (sample[None], sample[:, None]):
        assert estimate(scores) == Estimate(pytest.approx(sample.mean()), pytest.approx(margin, rel=1e-4))


def test_one_number_has_no_interval():
    assert estimate(np.array([[0.5]])) == Estimate(0.5, None)


@pytest.mark.parametrize("seeds", [2, 3])
@pytest.mark.parametrize("spreads", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 3, 3)])
def test_the_interval_holds_the_truth_whichever_noise_is_largest(seeds, spreads):
    rng, shapes = np.random.default_rng(0), [(seeds, 1), (1, 10), (seeds, 10)]
    found = [estimate(sum(map(rng.normal, [0, 0, 0], spreads, shapes, strict=True))) for _ in range(400)]
    assert np.mean([abs(one.mean) <= one.margin for one in found]) >= 0.925
