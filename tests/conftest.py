import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from pipelines.services import environment
from tracking import presets, trackers

pytest_plugins = ["tests.pipelines.s3_server", "tests.pipelines.team_services"]

COSTLY = ("story", "team", "trained", "exported", "report")
LONGEST = {"story", "team", "trained"}

environment.forget_team()
environment.quieten()
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side.

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("fuzz", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, so that it is made once. Long ones lead."""
    items.sort(key=lambda item: LONGEST.isdisjoint(item.fixturenames))
    for item in items:
        if shared := next((name for name in COSTLY if name in item.fixturenames), None):
            item.add_marker(pytest.mark.xdist_group(shared))


@pytest.fixture(scope="session")
def require():
    """Skips a test whose outside needs aren't met, except in CI, where that is a failure."""

    def check(met, reason):
        if not met:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def samples(require):
    """Pieces of public datasets, which can't be redistributed."""
    folder = Path(os.environ.get("TRACKPIPE_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))
    require(folder.is_dir(), "needs the real sample data; set TRACKPIPE_SAMPLES to its folder")
    return folder


@pytest.fixture(scope="session")
def paper():
    """Gives a tracker's settings in the paper preset, with changes."""
    return partial(presets.settings, "paper")


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    from tracking.datasets.generated import write_clips

    folder = tmp_path_factory.mktemp("clips")
    write_clips(folder, count=3, frames=30, seed=0)
    return folder


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A bundle of each tracker, by name, with random weights."""
    from benchmarks.untrained import write_untrained

    return {
        name: write_untrained(tmp_path_factory.mktemp(name), name, presets.settings("small", name))
        for name in trackers.TRACKERS
    }


@pytest.fixture(scope="session")
def exported(untrained, tmp_path_factory):
    """Those bundles, exported in float32."""
    from tracking.export.exporter import Exporter

    folders = {name: tmp_path_factory.mktemp(f"exported-{name}") for name in untrained}
    for name, folder in folders.items():
        Exporter(untrained[name], folder).export([])
    return folders
