"""The wheel, outside the checkout; and a third tracker, added to it as docs/extending.md says."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pipelines.workspace import git
from tests.pipelines.conftest import Shell
from tests.test_docs import blocks
from tracking.datasets.generated import write_clips

ROOT = Path(__file__).parents[2]


@pytest.fixture
def site(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "le site")
    return tmp_path / "le site"


def test_the_wheel_holds_every_file_of_both_packages(site):
    for name in git.run(ROOT, "ls-files", "tracking", "pipelines").splitlines():
        assert (site / name).read_bytes() == (ROOT / name).read_bytes()


@pytest.mark.parametrize("project", ["pyproject.toml", "infra/light/pyproject.toml"])
def test_each_lower_bound_is_the_release_that_is_tested(project):
    lines = re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.M)
    tested = {canonicalize_name(name): version for name, version in lines}
    for needed in map(Requirement, tomllib.loads((ROOT / project).read_text())["project"]["dependencies"]):
        [least] = [clause.version for clause in needed.specifier if clause.operator == ">="]
        assert f"{tested[canonicalize_name(needed.name)]}.".startswith(f"{least}."), needed


@pytest.mark.flow
def test_a_third_tracker_is_trained_evaluated_registered_and_exported(site, clips, tmp_path):
    shutil.copytree(Path(__file__).with_name("siamese"), site / "tracking" / "siamese")
    registered = site / "tracking" / "trackers.py"
    registered.write_text(
        registered.read_text().replace("= {\n", '= {\n    "siamese": "tracking.siamese",\n')
    )
    (folder := tmp_path / "ça marche").mkdir()
    nobody = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}
    env = {"PYTHONPATH": str(site)} | nobody
    where = [sys.executable, "-c", "import pipelines; print(pipelines.__file__)"]
    assert subprocess.check_output(where, cwd=folder, env=env, text=True).startswith(str(site))

    (tmp_path / "mon env").symlink_to(sys.prefix)

    def trackpipe(*arguments):
        return Shell(folder).trackpipe(*arguments, env=env, under=[tmp_path / "mon env/bin/python"]).stdout

    trackpipe("init")
    assert json.loads(trackpipe("data", "add", "mine", clips, "--role=train", "--json"))["sequences"] == 3
    write_clips(tmp_path / "held out", count=1, frames=12, seed=1)
    trackpipe("data", "add", "other", tmp_path / "held out", "--role=val")
    run, export = (line.split()[1:] for line in blocks("docs/extending.md", "sh")[0].splitlines())
    tiny = ("--set=siamese.training.steps=2", "--set=split={val: 0, gate: 0}")
    ran = json.loads(trackpipe(*run, *tiny, "--json"))
    standing = ran["trackers"]["siamese"]
    assert (standing["version"], standing["alias"]) == ("siamese/1", "champion")
    assert "siamese" in Path(ran["report"]).read_text()
    exported = json.loads(trackpipe(*export, "--json"))
    assert exported["validation"]["auc"]["float32"] == pytest.approx(
        standing["metrics"]["val"]["other"]["auc"], abs=0.02
    )
    track = (
        "track",
        min(clips.glob("*.mp4")),
        "--box=99,90,40,30",
        "--model=exported/siamese",
        "--out=o.csv",
    )
    assert json.loads(trackpipe(*track, "--json"))["frames"] == 30
