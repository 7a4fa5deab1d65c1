"""Compose itself reads the file. No container starts, so the rest compares it with the launcher."""

import json
import os
import re
import shutil
import subprocess

import pytest

from pipelines.services.environment import QUIET
from pipelines.team import Team, postgres
from pipelines.team.launcher import SERVICES
from pipelines.team.settings import FILE


@pytest.fixture(scope="module")
def compose(require, infra):
    require(program := shutil.which("docker-compose"), "needs `docker-compose` on the PATH")

    def config(env_file):
        command = [program, "--env-file", env_file, "-f", infra / "compose.yaml", "config", "--format=json"]
        return subprocess.run(command, env={}, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return Team(tmp_path_factory.mktemp("team")).configure()


@pytest.fixture(scope="module")
def project(compose, settings):
    result = compose(settings.folder / FILE)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def published(project):
    ports = {name: service.get("ports", ()) for name, service in project["services"].items()}
    return {name: f"{port['host_ip']}:{port['published']}" for name in ports for port in ports[name]}


def test_it_has_the_launchers_services_on_loopback(project, settings):
    assert project["services"].keys() == {*SERVICES, "buckets"}
    assert published(project) == {n: f"127.0.0.1:{settings.ports[n]}" for n in ("s3", "mlflow", "prefect")}
    assert project["services"]["ray"]["command"][3:] == ["--host=127.0.0.1", "--port=6379", "--folder=/cache"]
    assert project["configs"]["databases"]["content"].splitlines() == [
        f"CREATE DATABASE {name};" for name in postgres.DATABASES
    ]


def test_it_follows_the_settings(compose, tmp_path):
    Team(tmp_path).configure(host="127.0.0.2", ports={"mlflow": 5001}, cpus=3)
    project = json.loads(compose(tmp_path / FILE).stdout)
    assert published(project)["mlflow"] == "127.0.0.2:5001"
    assert {"--host=127.0.0.2", "--cpus=3"} <= set(project["services"]["ray"]["command"])


def test_it_refuses_to_go_without_credentials(compose):
    result = compose(os.devnull)
    assert result.returncode and "required variable TRACKPIPE_" in result.stderr


def test_the_worker_has_what_a_shell_is_given(project, settings):
    assert project["services"]["worker"]["environment"] == settings.variables()


def test_secrets_are_only_in_environments(project, settings):
    services = {name: service | {"environment": None} for name, service in project["services"].items()}
    whole, rest = json.dumps(project), json.dumps([services, project["configs"]])
    assert all(secret in whole and secret not in rest for secret in settings.secrets.values())


@pytest.mark.parametrize("name", ["mlflow", "prefect", "worker", "s3"])
def test_a_container_starts_its_service_as_the_launcher_does(project, settings, require, tmp_path, name):
    require(name != "s3" or shutil.which("weed"), "needs SeaweedFS's `weed` on the PATH")
    container, tested = project["services"][name], SERVICES[name].command(settings, tmp_path)

    def options(arguments):
        """Without the values that name a place."""
        flags = [word for word in arguments if word.startswith("-") and len(word) > 2 and ".port" not in word]
        return {re.sub(r"=.*[./].*", "", flag) for flag in flags}

    assert options(container["command"]) == options(tested.arguments)
    settings_of_its_own = {key for key in tested.variables if key.startswith(("MLFLOW_", "PREFECT_", "PG"))}
    assert settings_of_its_own - QUIET.keys() - {"PREFECT_HOME"} <= container["environment"].keys()
