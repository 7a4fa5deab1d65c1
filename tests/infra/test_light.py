"""The light wheel, in an environment of its own that holds only links to what the wheel asks for."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from tracking import runtimes

ROOT = Path(__file__).parents[2]
OFFLINE = ["unshare", "--map-root-user", "--net"]
COMMAND = """
from importlib import metadata
metadata.distribution("trackpipe-light").entry_points["trackpipe"].load()()
"""
API = """
import sys, numpy, tracking
tracker = tracking.load(sys.argv[1], runtime=sys.argv[2])
frame = numpy.zeros((99, 99, 3), "uint8")
tracker.init(frame, (9, 9, 30, 30))
print(len(tracker.update(frame).box), "openvino_telemetry" in sys.modules)
"""


def needs(distribution, found):
    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            other = metadata.distribution(requirement.name)
            assert other.version in requirement.specifier
            if other.name not in found:
                found[other.name] = other
                needs(other, found)
    return found


def run(python, home, *arguments):
    """With no variable that would turn telemetry off by itself, and where it works with no network."""
    works = shutil.which("unshare") and not subprocess.run([*OFFLINE, "true"]).returncode
    command = [*(OFFLINE if works else []), python, "-P", "-c", *map(str, arguments)]
    home.mkdir(exist_ok=True)
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """Its Python."""
    folder = tmp_path_factory.mktemp("light")
    [wheel] = WheelBuilder(str(ROOT / "infra" / "light")).build(directory=str(folder), versions=["standard"])
    venv.create(folder, symlinks=True)
    [site] = folder.glob("lib/*/site-packages")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    found = needs(metadata.Distribution.at(next(site.glob("*.dist-info"))), {})
    assert not {"torch", "timm", "ray", "prefect", "dvc", "mlflow", "trackpipe"} & set(found)
    tops = {file.parts[0]: own.locate_file(file.parts[0]) for own in found.values() for file in own.files}
    for name in set(tops) - {"..", "__pycache__"}:
        (site / name).symlink_to(tops[name])
    return folder / "bin" / "python"


def test_it_tracks_from_the_shell_and_says_what_it_cannot_do(light, exported, untrained, clips, tmp_path):
    track = ("track", min(clips.glob("*.mp4")), "--box=99,90,40,30", "--out=out.csv", "--render=out.mp4")
    result = run(light, tmp_path, COMMAND, *track, "--model", exported["fqtrack"])
    assert "Tracked 30 frames" in result.stdout, result.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.csv", "out.mp4"]
    assert "is not exported" in run(light, tmp_path, COMMAND, *track, "--model", untrained["fqtrack"]).stderr
    refusal = run(light, tmp_path, COMMAND, "init", "new").stderr
    assert "Install the full trackpipe" in refusal and "Traceback" not in refusal


def test_it_tracks_from_python_and_no_runtime_starts_its_telemetry(light, exported, tmp_path):
    """Each would leave an identifier in the home folder."""
    checkout = f"import sys; sys.path.insert(0, {str(ROOT)!r})"
    cases = ((light, API, runtimes.installed()[0]), (sys.executable, checkout + API, "onnxruntime"))
    for python, code, runtime in cases:
        result = run(python, tmp_path, code, exported["gfetrack"], runtime)
        assert result.stdout == "4 False\n", result.stderr
        assert not list(tmp_path.iterdir())
