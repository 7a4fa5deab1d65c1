"""The docs' shell examples, as they are written, in a copy of the tiny workspace."""

import os
import re
import shutil
import subprocess

import pytest

from tests.pipelines.conftest import BIN
from tests.pipelines.flow.conftest import TINY
from tests.test_docs import blocks
from tracking.datasets.generated import write_clips

pytestmark = [pytest.mark.flow, pytest.mark.slow]


@pytest.fixture
def follow(copy, clips, tmp_path):
    """Runs examples with `tmp_path` as the home, and with trainings cut to a few steps."""
    shutil.copytree(clips, tmp_path / "clips")
    shutil.copyfile(min(clips.glob("*.mp4")), copy.folder / "walk.mp4")

    def run(*examples):
        script = re.sub(r"steps=\d{3,}", "steps=7", "\n".join(examples).replace("~/", f"{tmp_path}/"))
        env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["bash", "-ec", script], cwd=copy.folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_guides_to_datasets_tracking_scoring_and_exporting(follow, copy, trained, tmp_path):
    shutil.copytree(trained.folder.parent / "test", tmp_path / "OTB100")
    [evaluate] = [line for line in blocks("docs/scoring.md", "sh")[0].splitlines() if " evaluate " in line]
    # On weights of a few steps, int8 may well be refused.
    export = [line for line in blocks("docs/export.md", "sh")[0].splitlines() if "--int8" not in line]
    follow(blocks("docs/usage.md", "sh")[-1], evaluate, *export, blocks("docs/datasets.md", "sh")[0])
    for made in ("boxes.csv", "out.mp4", "exported/fqtrack/export.json", ".trackpipe/sheets/harbour.jpg"):
        assert (copy.folder / made).stat().st_size


def test_the_guides_to_running_tuning_and_ablating(follow):
    running, tuning, _ = blocks("docs/usage.md", "sh")
    ablating = blocks("docs/ablations.md", "sh")[0].strip() + " --seeds 1"
    told = follow(tuning, ablating, running.replace("trackpipe run train@fqtrack", "#"))
    assert "The best of 25 settings" in told and "neither" in told and "gfetrack/2" in told


def test_the_readmes_guide_to_your_own_video(follow, tmp_path):
    write_clips(tmp_path / "clips", count=6, frames=44, seed=0)
    write_clips(tmp_path / "otb", count=1, frames=24, seed=1)
    _, *lines = blocks("README.md", "sh")[1].splitlines()
    short = {
        "trackpipe run": " ".join(["cp ~/copy/walk.mp4 . && trackpipe run", *(f"--set={s}" for s in TINY)])
    }
    assert "fqtrack/1" in follow(*(short.get(line, line) for line in lines))
    assert (tmp_path / "harbour/out.mp4").stat().st_size
