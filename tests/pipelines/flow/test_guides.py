"""The docs' shell examples, as they are written, in a copy of the tiny workspace."""

import re
import shutil

import pytest

from tests.pipelines.flow.conftest import TINY
from tests.pipelines.flow.test_ablations import write_otb
from tests.test_docs import blocks
from tracking.datasets.generated import write_clips, write_frames
from tracking.files import read_json

pytestmark = [pytest.mark.flow, pytest.mark.slow]


@pytest.fixture
def follow(copy, clips, tmp_path):
    """Runs examples with `tmp_path` as the home, and with trainings cut to a few steps."""
    shutil.copytree(clips, tmp_path / "clips")
    shutil.copyfile(min(clips.glob("*.mp4")), copy.folder / "walk.mp4")

    def run(*examples, code=0):
        script = re.sub(r"steps=\d{3,}", "steps=7", "\n".join(examples).replace("~/", f"{tmp_path}/"))
        return copy.follow(script, code=code)

    return run


def test_the_guides_to_datasets_tracking_scoring_and_exporting(follow, copy, trained, tmp_path):
    shutil.copytree(trained.folder.parent / "test", tmp_path / "OTB100")
    [evaluate] = [line for line in blocks("docs/scoring.md", "sh")[0].splitlines() if " evaluate " in line]
    export = blocks("docs/export.md", "sh")[0]
    follow(blocks("docs/usage.md", "sh")[-1], evaluate, export, blocks("docs/datasets.md", "sh")[0])
    assert "int8" in read_json(copy.folder / "exported/fqtrack/export.json")["validation"]["auc"]
    for made in ("boxes.csv", "out.mp4", "exported/fqtrack/export.json", ".trackpipe/sheets/harbour.jpg"):
        assert (copy.folder / made).stat().st_size


def test_the_guides_to_running_tuning_and_ablating(follow):
    running, tuning, _ = blocks("docs/usage.md", "sh")
    ablating = blocks("docs/ablations.md", "sh")[0].strip() + " --seeds 1"
    told = follow(tuning, ablating, running)
    assert "The best of 25 settings" in told and "neither" in told and "gfetrack/2" in told


def test_the_guide_to_reproducing_a_paper(follow, copy, tmp_path):
    write_otb(tmp_path / "OTB100" / "Shape", write_frames(tmp_path / "frames", 12, seed=7))
    add, dry_run, for_a_gpu, small = blocks("docs/ablations.md", "sh")[1].splitlines()
    assert "train@fqtrack" in follow(add, dry_run)
    assert "--yes" in follow(for_a_gpu, code=1)
    told = follow(small.partition("#")[0] + "--set gfetrack.training.steps=2")
    assert re.findall(r"^M(\d), .* auc +0\.\d+ +0\.\d+ ", told, re.M) == list("12345")


def test_the_readmes_guide_to_your_own_video(follow, tmp_path):
    write_clips(tmp_path / "clips", count=6, frames=44, seed=0)
    write_clips(tmp_path / "otb", count=1, frames=24, seed=1)
    _, *lines = blocks("README.md", "sh")[1].splitlines()
    short = {
        "trackpipe run": " ".join(["cp ~/copy/walk.mp4 . && trackpipe run", *(f"--set={s}" for s in TINY)])
    }
    assert "fqtrack/1" in follow(*(short.get(line, line) for line in lines))
    assert (tmp_path / "harbour/out.mp4").stat().st_size
