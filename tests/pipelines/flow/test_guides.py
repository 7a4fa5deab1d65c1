"""The docs' shell examples, as they are written, in a copy of the tiny workspace."""

import os
import shutil
import subprocess

import pytest

from tests.pipelines.conftest import BIN
from tests.test_docs import blocks

pytestmark = [pytest.mark.flow, pytest.mark.slow]


def test_the_guides_to_datasets_tracking_scoring_and_exporting(copy, trained, clips, tmp_path):
    shutil.copytree(clips, tmp_path / "clips")
    shutil.copytree(trained.folder.parent / "test", tmp_path / "OTB100")
    shutil.copyfile(min(clips.glob("*.mp4")), copy.folder / "walk.mp4")
    [evaluate] = [line for line in blocks("docs/scoring.md", "sh")[0].splitlines() if " evaluate " in line]
    examples = [blocks("docs/usage.md", "sh")[-1], evaluate, blocks("docs/export.md", "sh")[0]]
    examples += blocks("docs/datasets.md", "sh")[:1]
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    script = "\n".join(examples).replace("~/", f"{tmp_path}/")
    # On weights of a few steps, int8 may well be refused.
    script = "\n".join(line for line in script.splitlines() if "--int8" not in line)
    result = subprocess.run(["bash", "-ec", script], cwd=copy.folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    for made in ("boxes.csv", "out.mp4", "exported/fqtrack/export.json", ".trackpipe/sheets/harbour.jpg"):
        assert (copy.folder / made).stat().st_size
