import json
import tarfile

import numpy as np
import pytest

from tracking.datasets import boxfile, layouts
from tracking.errors import UserError
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.runs import Result
from tracking.scoring.scores import Scores

BOX, FAR, ABSENT = [10, 10, 20, 20], [200, 200, 20, 20], [np.nan] * 4


def score(protocol, truth, found, lost=None):
    result = Result(np.array(found, float), np.array(lost or [False] * len(found)))
    return Scores.of(protocol, [np.array(truth, float)], [result]).summary()


@pytest.mark.parametrize("tracker", ["DaSiamRPN", "SiamBAN"])
def test_otb_scores_equal_the_official_toolkits(samples, tmp_path, tracker):
    with tarfile.open(samples / "scoring" / "otb.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = sorted((tmp_path / "otb" / "anno").glob("*.txt"))
    truths = [boxfile.read(file) - (1, 1, 0, 0) for file in files]
    found = [boxfile.read(tmp_path / "otb" / "results" / tracker / f.name) - (1, 1, 0, 0) for f in files]
    summary = Scores.of("otb", truths, [Result(b, np.zeros(len(b), bool)) for b in found]).summary()
    expected = json.loads((samples / "scoring" / "expected.json").read_text())["otb"][tracker]["scores"]
    assert summary["sequences"] == 100
    assert {key: summary[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_a_perfect_tracker_misses_only_the_last_threshold():
    assert score("otb", [BOX] * 3, [BOX] * 3)["auc"] == pytest.approx(20 / 21)


def test_otb_replaces_the_first_box_and_repairs_broken_ones():
    assert score("otb", [BOX] * 4, [FAR, BOX, ABSENT, [10, 10, 0, 5]])["auc"] == pytest.approx(20 / 21)


def test_otb_counts_an_invalid_truth_as_a_miss_for_success_and_a_hit_for_precision():
    summary = score("otb", [BOX, ABSENT], [BOX, FAR])
    assert (summary["auc"], summary["precision"]) == pytest.approx((10 / 21, 1))


def test_clips_leave_out_the_given_frame_and_absent_ones():
    edge = [0, 0, 20, 20]
    truth, found = [ABSENT, BOX, edge, ABSENT, ABSENT, BOX], [ABSENT, BOX, edge, FAR, FAR, FAR]
    summary = score("clips", truth, found, [False, False, True, True, False, True])
    assert (summary["auc"], summary["precision"]) == pytest.approx((10 / 21, 1 / 2))
    assert (summary["lost_recall"], summary["lost_precision"]) == pytest.approx((1 / 2, 1 / 3))


def test_a_result_of_the_wrong_length_is_refused():
    with pytest.raises(UserError, match=r"2 rows.*3"):
        score("otb", [BOX] * 3, [BOX] * 2)


def test_result_files_are_in_the_datasets_coordinates_and_score_the_same(clips, tmp_path):
    benchmark = Benchmark("otb", layouts.read(clips, "clips"), 100)
    results, first = benchmark.standing_still(), benchmark.sequences[0]
    benchmark.write(tmp_path, results)
    assert (boxfile.read(tmp_path / f"{first.name}.txt")[0] - first.boxes[0]).tolist() == [1, 1, 0, 0]
    assert benchmark.summary(benchmark.read(tmp_path)) == benchmark.summary(results)
