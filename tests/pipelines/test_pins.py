import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipelines.workspace import datasets, params_file, pins
from tracking.config import flattened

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
        ("tracking/scoring/scores.py", "X = 1", {"evaluate.fqtrack", "evaluate.gfetrack", "report"}),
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
