"""A real S3 server: the team's, alone."""

import shutil
import uuid

import pytest
import s3fs

from pipelines.team import Team


@pytest.fixture(scope="session")
def s3_server(require, tmp_path_factory):
    """The variables that lead a client to it."""
    require(shutil.which("weed"), "needs SeaweedFS's `weed` on the PATH")
    team = Team(tmp_path_factory.mktemp("s3"))
    settings = team.configure(any_ports=True)
    try:
        team.start(["s3"])
        yield settings.variables("AWS_")
    finally:
        team.stop()


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A client. The test, and the commands that it starts, reach the server through their variables."""
    for name, value in s3_server.items():
        monkeypatch.setenv(name, value)
    return s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True)


@pytest.fixture
def bucket(s3):
    """The URL of a new bucket."""
    s3.mkdir(name := f"test-{uuid.uuid4().hex[:12]}")
    return f"s3://{name}"
