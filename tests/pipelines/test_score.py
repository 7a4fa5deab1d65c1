"""`trackpipe score`, `submission` and `evaluate`. Most run in this process, which saves their start."""

import csv
import json
import shlex
import shutil
import subprocess
import sys

import pytest

from pipelines.cli import app
from tests.test_docs import blocks
from tests.tracking.datasets.writers import WRITERS, lasot_sequence, put, rows, track
from tests.tracking.scoring.cases import BOX, FAR, HALF
from tracking.errors import UserError
from tracking.files import read_json, write_json

NAMES = ("Basketball", "=1+1", "<b>=1+1")
SCORE = ("score", "--benchmark=otb", "--annotations=anno", "--results=good")


@pytest.fixture
def trackpipe(tmp_path, monkeypatch, capsys):
    def run(*arguments, code=None):
        assert app(list(map(str, arguments)), standalone_mode=False) == code
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    for folder, last in (("anno", BOX), ("good", HALF), ("=bad", FAR)):
        for name in NAMES:
            put(tmp_path / folder / f"{name}.txt", rows([BOX, last]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # The command sets it, and this takes it back.
    return run


def test_one_trackers_scores_name_their_protocol_and_say_that_they_are_partial(trackpipe):
    scores = trackpipe(*SCORE, "--json")
    assert [scores[key] for key in ("protocol", "sequences", "of_sequences", "partial")] == [
        "otb",
        3,
        100,
        True,
    ]
    assert [scores["auc"], *scores["intervals"]["auc"]] == pytest.approx([15 / 21] * 3)
    assert scores["attributes"]["IV"]["sequences"] == 1
    printed = trackpipe(*SCORE, "--attributes")
    assert "Protocol: otb. Sequences: 3 of 100 (partial)." in printed and "0.714 [0.714, 0.714]" in printed
    assert "\nIV " in printed


def test_the_same_files_score_otherwise_by_another_protocol_which_is_named(trackpipe):
    scores = trackpipe(*SCORE, "--benchmark=trackingnet", "--json")
    assert (scores["protocol"], scores["auc"]) == ("trackingnet", pytest.approx(0.7625))


def test_trackers_are_compared_and_names_stay_text(trackpipe, tmp_path):
    both = trackpipe(*SCORE, "--results", "=bad", "--csv=tables", "--json")
    assert list(both["trackers"]) == ["good", "=bad"]
    assert both["differences"]["=bad"]["auc"] == pytest.approx(-5 / 21)
    assert "-0.238 [-0.238, -0.238]" in trackpipe(*SCORE, "--results", "=bad")
    tables = {
        f.stem: list(csv.DictReader(f.read_text().splitlines())) for f in (tmp_path / "tables").iterdir()
    }
    assert set(tables) == {"scores", "differences", "attributes", "sequences"}
    assert {row["sequence"] for row in tables["sequences"]} == {"Basketball", "'=1+1", "<b>=1+1"}
    [difference] = tables["differences"]
    assert (difference["tracker"], float(difference["auc_low"])) == ("'=bad", pytest.approx(-5 / 21))


def test_all_trackers_faults_come_in_one_message(trackpipe, tmp_path):
    (tmp_path / "good/Basketball.txt").unlink()
    put(tmp_path / "=bad/Basketball.txt", rows([BOX]))
    with pytest.raises(UserError, match=r"(?s)good/Basketball.txt is missing.*has 1 rows for 2 frames"):
        trackpipe(*SCORE, "--results", "=bad")


@pytest.mark.usefixtures("trackpipe")
def test_scoring_imports_nothing_heavy():
    code = "import sys; from pipelines.cli import app; app(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, *SCORE], text=True).split()
    assert "auc" in loaded and not {"torch", "cv2", "PIL", "pyarrow", "tracking.config"} & set(loaded)


def test_another_toolkits_results_are_packed_and_checked(trackpipe, tmp_path):
    [test] = (split for name, split in WRITERS["got10k"](tmp_path / "set").items() if name == "test")
    for name, boxes in test.items():
        put(tmp_path / f"theirs/{name}.txt", rows([boxes[0]] * len(boxes)).replace(",", "\t"))
    pack = ("submission", "pack", "theirs", "--benchmark=got10k", "--dataset=set", "--out=upload.zip")
    with pytest.raises(UserError, match=r"_time\.txt must hold the seconds"):
        trackpipe(*pack)
    for name, boxes in test.items():
        put(tmp_path / f"theirs/{name}_time.txt", "0.1\n" * len(boxes))
    assert "Upload upload.zip" in trackpipe(*pack)
    check = ("submission", "check", "upload.zip", "--benchmark=got10k", "--dataset=set", "--json")
    assert trackpipe(*check, code=1)["problems"] == [
        "The server takes exactly 180 sequences, and the archive has 2."
    ]


def test_the_guides_to_scoring_reports_and_submissions_run_as_written(trackpipe, tmp_path):
    def follow(page, block, line, code=None):
        example = blocks(page, "sh")[block].replace("~/", "").splitlines()[line]
        return trackpipe(*shlex.split(example, comments=True)[1:], code=code)

    lasot_sequence(tmp_path / "LaSOT/airplane/airplane-15")
    put(tmp_path / "results/ATOM/airplane-15.txt", rows(track()))
    assert "ATOM" in follow("docs/scoring.md", 0, 0)

    for old, new in {"anno": "OTB100", "good": "DaSiamRPN", "=bad": "SiamBAN"}.items():
        (tmp_path / old).rename(tmp_path / new)
    follow("docs/report.md", 0, 1)
    assert "SiamBAN" in (tmp_path / "out/index.html").read_text()

    for name, boxes in WRITERS["got10k"](tmp_path / "GOT-10k")["test"].items():
        put(tmp_path / f"results/mine/{name}.txt", rows([boxes[0]] * len(boxes)))
        put(tmp_path / f"results/mine/{name}_time.txt", "0.1\n" * len(boxes))
    assert "Upload upload.zip" in follow("docs/scoring.md", 1, 0)
    assert "exactly 180 sequences" in follow("docs/scoring.md", 1, 1, code=1)


@pytest.mark.parametrize(("protocol", "score"), [("uav123", "auc"), ("vot2018", "accuracy")])
def test_evaluate_follows_a_real_layouts_protocol(trackpipe, samples, untrained, protocol, score):
    dataset = samples / "layouts" / protocol
    ran = trackpipe("evaluate", dataset, "--model", untrained["gfetrack"], "--out=out", "--json")
    assert (ran["protocol"], ran["sequences"], ran["partial"]) == (protocol, 1, True) and ran["fps"] > 0
    scored = trackpipe("score", "--benchmark", protocol, "--annotations", dataset, "--results=out", "--json")
    assert scored[score] == ran[score]


def test_evaluate_writes_a_submission_where_the_truth_is_withheld(trackpipe, samples, untrained, tmp_path):
    ran = trackpipe("evaluate", samples / "layouts/got10k", "--model", untrained["gfetrack"], "--json")
    assert "ao" not in ran and "withheld" in ran["notes"][1] and "unknown" in ran["notes"][0]
    assert (tmp_path / ran["submission"]).is_file()
    assert len(list((tmp_path / ran["results"]).glob("GOT-10k_Test_000001/*.txt"))) == 2


def test_evaluate_flags_forbidden_training_data_beside_the_score(trackpipe, untrained, tmp_path):
    WRITERS["got10k"](tmp_path / "set")
    config = shutil.copytree(untrained["gfetrack"], tmp_path / "model") / "config.json"
    data = {"coco": {"layout": "coco", "split": "train", "sequences": 1, "forbidden_by_vot": 0}}
    write_json(config, read_json(config) | {"trained_on": data})
    printed = trackpipe("evaluate", "set", "--split=val", "--model=model")
    assert "\nao " in printed and "breaches: 1" in printed and "learnt from coco (coco train)" in printed
