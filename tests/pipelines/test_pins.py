import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipelines.workspace import datasets, fingerprint, params_file, pins
from pipelines.workspace.params import Dataset
from tracking.config import flattened
from tracking.datasets import generated

PRINT_PINS = "from pipelines.workspace.pins import *; print({kind: code(kind) for kind in STAGES})"


@pytest.mark.parametrize(
    ("file", "addition", "stale"),
    [
        ("tracking/gfetrack/attention.py", "X = 1", {"train.gfetrack", "evaluate.gfetrack"}),
        (
            "tracking/nn/heads/dense.py",
            "X = 1",
            {"train.fqtrack", "train.gfetrack", "rollout", "evaluate.fqtrack", "evaluate.gfetrack"},
        ),
        (
            "tracking/scoring/scores.py",
            "X = 1",
            {"evaluate.fqtrack", "evaluate.gfetrack", "evaluate_tuned", "report"},
        ),
        ("tracking/report/page.html", "<p>", {"report"}),
        ("tracking/boxes.py", '# A comment.\n"""A docstring."""', set()),
    ],
)
def test_a_change_of_code_makes_only_its_stages_stale(tmp_path, file, addition, stale):
    def fingerprints():
        return flattened(eval(subprocess.check_output([sys.executable, "-c", PRINT_PINS], cwd=tmp_path)))

    for package in ("tracking", "pipelines"):
        shutil.copytree(Path(__file__).parents[2] / package, tmp_path / package)
    before = fingerprints()
    with (tmp_path / file).open("a") as code:
        code.write(f"\n{addition}\n")
    assert {stage for stage, now in fingerprints().items() if now != before[stage]} == stale


def test_the_code_of_a_store_includes_the_decoders_process(monkeypatch):
    read, parse = [], fingerprint._parse
    monkeypatch.setattr(fingerprint, "_parse", lambda module: read.append(module) or parse(module))
    fingerprint.of_code("tracking.store.pack")
    assert "tracking.media.decoder" in read


def test_a_source_is_stale_when_it_changes_but_not_when_it_goes(workspace, clips, tmp_path):
    def pin():
        pins.refresh(workspace, params_file.read(workspace))
        return pins.read(workspace)["sources"]["mine"]

    source = shutil.copytree(clips, tmp_path / "clips")
    datasets.add(workspace, "mine", source, role="train")
    before = pin()
    (source / ".DS_Store").touch()
    assert pin() == before
    next(source.glob("*.txt")).write_text("1,2,3,4")
    changed = pin()
    shutil.rmtree(source)
    assert pin() == changed != before
    params_file.write(workspace, params_file.read(workspace, None, ["datasets.mine.source=typo"]))
    assert pin() != changed


def test_a_large_public_dataset_is_scanned_only_on_request(workspace, tmp_path, monkeypatch):
    def pinned(**options):
        pins.refresh(workspace, params_file.read(workspace), **options)
        return pins.read(workspace)

    monkeypatch.setattr(pins, "MANY_FILES", 2)
    generated.write_frames(tmp_path / "otb" / "Shape" / "img", 3, seed=0)
    (labels := tmp_path / "otb" / "Shape" / "groundtruth_rect.txt").write_text("5,5,20,20\n" * 3)
    datasets.add(workspace, "otb", tmp_path / "otb", role="test")
    before = pinned()
    labels.write_text("15,5,20,20\n" * 3)
    assert pinned() == before != pinned(rescan=["otb"])
    assert before["watched"] == {"otb": pins.NOTHING}


def test_new_objects_in_a_bucket_are_seen(workspace, clips, s3, bucket):
    s3.put(f"{clips}/*-0[01].*", f"{bucket}/clips/")
    assert datasets.add(workspace, "mine", f"{bucket}/clips", role="train").counts == (2, 60)
    before = pins.read(workspace)["sources"]
    s3.put(f"{clips}/*-02.*", f"{bucket}/clips/")
    assert datasets.add(workspace, "mine", f"{bucket}/clips", role="train").counts == (3, 90)
    assert pins.read(workspace)["sources"] != before


def test_labels_beside_a_source_are_watched_too(workspace, tmp_path):
    generated.write_frames(videos := tmp_path / "data_seq" / "UAV123" / "bike1", 3, seed=0)
    (labels := tmp_path / "anno" / "UAV123" / "bike1.txt").parent.mkdir(parents=True)
    datasets = {"uav": Dataset(source=str(videos.parent), layout="uav123", role="test")}
    before = pins.of_sources(datasets, workspace.root, {})
    labels.write_text("5,5,20,20\n")
    assert pins.of_sources(datasets, workspace.root, {}) != before


def test_dvc_watches_no_folder_that_it_cant_hash(workspace, clips, tmp_path):
    source = shutil.copytree(clips, tmp_path / "clips")
    datasets.add(workspace, "mine", source, role="train")
    assert pins.read(workspace)["watched"] == {"mine": str(source)}
    (source / ".dvcignore").touch()
    pins.refresh(workspace, params_file.read(workspace))
    assert pins.read(workspace)["watched"] == {"mine": pins.NOTHING}
