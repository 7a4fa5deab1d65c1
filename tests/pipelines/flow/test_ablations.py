import json
import shutil

import cv2
import pytest

from tracking.datasets import boxfile, generated
from tracking.files import read_json, write_json
from tracking.scoring.protocols import PROTOCOLS

pytestmark = pytest.mark.flow

OWN_FILES = ("params.yaml", "pins.yaml", "dvc.lock", "data/*/*.*", "bundles/*/*", "metrics/*", "models/*/*")


def started(result):
    lines = result.stderr.splitlines()
    return sorted(line.removesuffix(": started") for line in lines if line.endswith(": started"))


def state(shell, mlflow_of):
    client = mlflow_of(shell)
    files = {file: file.read_bytes() for pattern in OWN_FILES for file in shell.folder.glob(pattern)}
    aliases = {model.name: model.aliases for model in client.search_registered_models()}
    return files, aliases, len(client.search_model_versions())


def write_otb(folder, sequence):
    (folder / "img").mkdir(parents=True)
    for number, frame in enumerate(sequence.frames(), start=1):
        cv2.imwrite(str(folder / "img" / f"{number:04}.jpg"), frame[..., ::-1])
    boxfile.write(folder / "groundtruth_rect.txt", sequence.boxes + PROTOCOLS["otb"].origin)


@pytest.mark.slow
def test_ablate_shares_stages_with_runs_and_changes_nothing(copy, mlflow_of, survivors):
    before = state(copy, mlflow_of)
    command = ("ablate", "gfetrack", "--seeds", 2, "--variant", "free: gfetrack.inference.lost_below=0")
    first = copy.trackpipe(*command)
    assert started(first) == [
        *(
            f"{kind}@gfetrack ({trial})"
            for kind in ("bundle", "evaluate")
            for trial in ("base, seed 1", "free, seed 0", "free, seed 1")
        ),
        "train@gfetrack (base, seed 1)",
    ]
    assert first.stdout.index("Validation on my-train") < first.stdout.index("Test on my-test")
    assert not survivors(copy)

    again = copy.trackpipe(*command, "--json")
    assert "Starting the services" not in again.stderr
    scores = json.loads(again.stdout)["tables"][1]["scores"]
    metrics = read_json(copy.folder / "metrics" / "gfetrack.json")
    assert scores["base"]["auc"]["seeds"][0] == pytest.approx(metrics["test"]["my-test"]["auc"])
    assert "{mean:+z.3f} ± {margin:.3f}".format(**scores["free"]["auc"]["difference"]) in first.stdout
    assert state(copy, mlflow_of) == before

    chosen = copy.trackpipe(
        "run", "evaluate@gfetrack", "--set=seed=1", "--set=gfetrack.inference.lost_below=0"
    )
    assert "train@gfetrack: restored" in chosen.stderr and not started(chosen)


@pytest.mark.slow
def test_paper_scores_every_row_on_otb_with_one_new_training(copy, trained, mlflow_of, tmp_path):
    write_otb(copy.folder / "otb" / "Shape", generated.write_frames(tmp_path / "frames", 30, seed=7))
    copy.trackpipe("data", "add", "my-otb", "otb", "--role", "test")
    before = state(copy, mlflow_of)
    tiny = [argument for argument in trained.first_run.args if argument.startswith("--set")]
    command = ("paper", "fqtrack", "--preset", "small", *tiny)
    first = copy.trackpipe(*command)
    assert [stage for stage in started(first) if not stage.startswith(("bundle", "evaluate_tuned"))] == [
        "ingest@my-otb (FQTrack, seed 0)",
        "split (FQTrack, seed 0)",
        "train@fqtrack (no EMA, no gate, seed 0)",
    ]
    for text in ("The preset is small", "steps is 40, not 93750", "1 of 100 (partial)", "GOT-10k alone"):
        assert text in first.stdout

    again = copy.trackpipe(*command, "--json")
    assert "Starting the services" not in again.stderr
    scored = [cell for cell in json.loads(again.stdout)["cells"] if cell["ours"]]
    assert [cell["inference"] for cell in scored] == ["OTB2015"] * 10
    assert state(copy, mlflow_of) == before

    by_hand = shutil.copytree(copy.folder / "bundles" / "fqtrack", tmp_path / "by-hand")
    config = read_json(by_hand / "config.json")
    config["settings"]["inference"] |= {"penalty_k": 0.0759, "window": 0.2053, "size_rate": 0.5501}
    write_json(by_hand / "config.json", config)
    summary = json.loads(copy.trackpipe("evaluate", "otb", "--model", by_hand, "--json").stdout)
    assert scored[0]["ours"]["auc"]["mean"] == pytest.approx(summary["auc"])
