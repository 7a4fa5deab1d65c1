"""Settings, mistakes, and the life of the two services that start quickly."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import s3fs

from pipelines.team import Team
from pipelines.team.daemon import Command
from pipelines.team.settings import FILE
from tracking.errors import UserError


@pytest.fixture
def own(tmp_path):
    team = Team(tmp_path / "team")
    team.configure(any_ports=True)
    yield team
    team.stop()


def services(*arguments):
    command = [Path(sys.executable).with_name("trackpipe"), "services", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def ended(processes):
    return all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(processes, timeout=0)[1])


def test_credentials_are_made_once_and_kept_from_others_and_from_git(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    first, other = (Team(tmp_path / name).configure() for name in ("first", "other"))
    assert len({*first.secrets.values(), *other.secrets.values()}) == 2 * len(first.secrets)
    assert Team(first.folder).configure(ports={"mlflow": 5001}).secrets == first.secrets
    assert Team(first.folder).variables()["MLFLOW_TRACKING_URI"] == "http://127.0.0.1:5001"
    assert [path.stat().st_mode & 0o077 for path in (first.folder, first.folder / FILE)] == [0, 0]
    assert not subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"host": "0.0.0.0"}, "at which others reach this machine"),
        ({"ports": {"mlfow": 1}}, "No port is named 'mlfow'"),
        ({"ports": {"mlflow": 4200}}, "Give each its own"),
        ({"ports": {"mlflow": 70000}}, "from 1 to 65535"),
    ],
)
def test_wrong_settings_are_refused_and_leave_nothing(tmp_path, given, message):
    with pytest.raises(UserError, match=message):
        Team(tmp_path / "team").configure(**given)
    assert not (tmp_path / "team").exists()


def test_a_foreign_folder_and_a_damaged_file_are_named(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(UserError, match="holds other files"):
        Team(tmp_path).configure()
    (tmp_path / FILE).write_text("TRACKPIPE_HOST=127.0.0.1\n")
    with pytest.raises(UserError, match="is damaged"):
        Team(tmp_path).variables()


def test_a_taken_port_is_named(own):
    port = own.configure().ports["s3"]
    with socket.create_server(("127.0.0.1", port)), pytest.raises(UserError, match=f"Port {port}, for s3"):
        own.start(["s3"])


def test_a_service_that_ends_at_once_is_reported_with_its_last_words(own, tmp_path, monkeypatch):
    (weed := tmp_path / "weed").write_text('#!/bin/sh\necho "Error: bad key $AWS_SECRET_ACCESS_KEY"\n')
    weed.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"s3 ended as it started: Error: bad key \*\*\*\nThe rest is in"):
        own.start(["s3"])


def test_env_overrides_the_variables_of_another_s3_server(own):
    own.configure()
    theirs = {"AWS_SESSION_TOKEN": "secret", "AWS_ENDPOINT_URL_S3": "http://127.0.0.1:9"}
    script = 'eval "$("$0" services env --folder "$1")"; echo "$AWS_SESSION_TOKEN,$AWS_ENDPOINT_URL_S3"'
    command = ["sh", "-c", script, Path(sys.executable).with_name("trackpipe"), own.folder]
    assert subprocess.check_output(command, env=os.environ | theirs) == b",\n"


def test_a_stop_finds_what_a_crash_has_orphaned(own, monkeypatch):
    daemon = own.daemon("worker")
    daemon.home.mkdir()
    os.mkfifo(ready := daemon.home / "ready")
    daemon.start(Command(["sh", "-c", "setsid sleep 600 & echo > ready; wait"], dict(os.environ)))
    ready.read_text()
    family = daemon.family()
    monkeypatch.setattr(psutil._pslinux, "boot_time", lambda: 0.0)  # As when the clock is set.
    daemon.process().send_signal(signal.SIGKILL)
    own.stop()
    assert len(family) == 2 and ended(family)


@pytest.mark.flow
def test_the_commands_stop_and_start_a_service_with_its_data(team_programs, own):
    folder = ("--folder", own.folder)
    assert services("start", "s3", "postgres", *folder).returncode == 0
    variables = dict(
        line[len("export ") :].split("=") for line in services("env", *folder).stdout.splitlines()
    )
    s3 = s3fs.S3FileSystem(
        key=variables["AWS_ACCESS_KEY_ID"],
        secret=variables["AWS_SECRET_ACCESS_KEY"],
        endpoint_url=variables["AWS_ENDPOINT_URL"],
    )
    s3.pipe("trackpipe/shard", shard := os.urandom(1 << 20))
    with pytest.raises(UserError, match="can't change under s3, postgres"):
        own.configure(cpus=1)

    started = own.daemon("s3").family() | own.daemon("postgres").family()
    assert services("stop", *folder).returncode == 0
    assert len(started) > 2 and ended(started)

    own.start(["s3", "postgres"])
    assert s3.cat("trackpipe/shard") == shard
    status = json.loads(services("status", "--json", *folder).stdout)
    assert [service["name"] for service in status if service["state"] == "running"] == ["s3", "postgres"]


def test_an_unknown_name_gives_the_choices(own):
    result = services("start", "minio", "--folder", own.folder)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: No service is named 'minio'. Choose from mlflow,")
