"""The real services, all running."""

import ipaddress
import json
import os
import subprocess
import sys
import uuid
from base64 import b64encode
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
import psycopg2
import pytest

from pipelines.team import Team
from pipelines.team.launcher import SERVICES
from pipelines.team.settings import USER, Settings
from tests.test_docs import blocks

pytestmark = pytest.mark.flow

RUNS = "/api/2.0/mlflow/experiments/search?max_results=1000"
ARTIFACTS = "/api/2.0/mlflow-artifacts/artifacts"


def ask(team, port, path, password=None, method="GET", body=None):
    """The status and the body."""
    headers = {"Content-Type": "application/json"}
    if password:
        headers["Authorization"] = f"Basic {b64encode(f'{USER}:{password}'.encode()).decode()}"
    connection = HTTPConnection("127.0.0.1", Settings.read(team.folder).ports[port], timeout=60)
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def processes(team):
    return {process for name in SERVICES for process in team.daemon(name).family()}


@pytest.fixture
def secrets(team):
    return Settings.read(team.folder).secrets


def test_all_answer_and_a_second_start_changes_nothing(team):
    before = team.status()
    team.start()
    assert team.status() == before
    assert {service["name"]: service["state"] for service in before} == dict.fromkeys(SERVICES, "running")


def test_every_listener_is_on_loopback(team):
    pids = {process.pid for process in processes(team)}
    listeners = {
        socket.laddr
        for socket in psutil.net_connections()
        if socket.pid in pids and socket.status in (psutil.CONN_LISTEN, psutil.CONN_NONE)
    }
    assert {port for _, port in listeners} >= set(Settings.read(team.folder).ports.values())
    addresses = {ipaddress.ip_address(host) for host, _ in listeners}
    assert {str(getattr(address, "ipv4_mapped", None) or address) for address in addresses} == {"127.0.0.1"}


@pytest.mark.parametrize(("name", "path"), [("mlflow", RUNS), ("prefect", "/api/work_pools/trackpipe")])
def test_a_server_wants_its_password(team, secrets, name, path):
    assert [ask(team, name, path, given)[0] for given in (None, "mistyped", secrets[name])] == [401, 401, 200]


def test_an_artifact_goes_to_s3_and_is_shown_to_no_stranger(team, secrets):
    path = f"0/{uuid.uuid4().hex}"
    assert ask(team, "mlflow", f"{ARTIFACTS}/{path}", secrets["mlflow"], "PUT", b"weights")[0] == 200
    assert ask(team, "mlflow", f"{ARTIFACTS}/{path}", secrets["mlflow"]) == (200, b"weights")
    assert ask(team, "mlflow", f"{ARTIFACTS}/{path}")[0] == 401
    assert ask(team, "s3", f"/mlflow/{path}")[0] == 403
    assert ask(team, "s3_filer", f"/buckets/mlflow/{path}")[0] == 401


def test_postgres_wants_its_password(team):
    port = Settings.read(team.folder).ports["postgres"]
    with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
        psycopg2.connect(host="127.0.0.1", port=port, dbname="mlflow", user=USER, password="mistyped")


def test_ray_wants_its_token(team):
    ours = team.variables()
    script = (
        "import os, ray; print(len(ray._raylet.GcsClient(os.environ['RAY_ADDRESS']).get_all_node_info()))"
    )
    cases = [{}, {"RAY_AUTH_TOKEN": "mistyped"}, {"RAY_AUTH_TOKEN": "", "RAY_AUTH_MODE": "disabled"}]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    callers = [
        subprocess.Popen([sys.executable, "-c", script], env=os.environ | ours | case, **pipes)
        for case in cases
    ]
    (nodes, errors), *refused = (caller.communicate(timeout=120) for caller in callers)
    assert int(nodes) >= 1, errors
    assert [(out, "AuthenticationError" in errors) for out, errors in refused] == [("", True)] * 2


def test_no_secret_is_in_a_log_or_in_any_arguments(team, secrets):
    texts = {}
    logs = set(team.folder.rglob("*.log")) - set((team.folder / "s3").rglob("*.log"))  # LevelDB's are data.
    for process in processes(team):
        with suppress(psutil.NoSuchProcess):
            texts[process] = " ".join(process.cmdline())
            if process.name() == "raylet":
                logs.update(Path(file.path) for file in process.open_files() if "/logs/" in file.path)
    logs |= {other for log in logs if log.name == "raylet.out" for other in log.parent.rglob("*.*")}
    assert {"gcs_server.out", *(f"{name}.log" for name in SERVICES)} <= {log.name for log in logs}
    texts |= {log: log.read_text(errors="replace") for log in logs if log.is_file()}
    assert not [(where, name) for where in texts for name in secrets if secrets[name] in texts[where]]


@pytest.mark.slow
def test_a_stop_leaves_no_process_and_a_start_finds_the_records(team_programs, shell_in, tmp_path):
    team = Team(tmp_path)
    password = team.configure(cpus=0, any_ports=True).secrets["mlflow"]
    try:
        team.start()
        ask(team, "mlflow", "/api/2.0/mlflow/experiments/create", password, "POST", '{"name": "kept"}')
        started = processes(team)
        team.stop()
        assert len(started) > len(SERVICES) and not psutil.wait_procs(started, timeout=10)[1]
        team.start(["postgres"])
        assert "Updating database tables" in shell_in(tmp_path).follow(
            blocks("docs/services.md", "sh")[1], env={"MLFLOW_LOGGING_LEVEL": "INFO"}
        )
        team.start()
        found = json.loads(ask(team, "mlflow", RUNS, password)[1])["experiments"]
        assert "kept" in [experiment["name"] for experiment in found]
    finally:
        team.stop()


@pytest.mark.slow
def test_the_services_contact_only_loopback(team_programs, isolated, tmp_path):
    script = '"$0" services start --free-ports; code=$?; "$0" services stop; exit $code'
    trackpipe = Path(sys.executable).with_name("trackpipe")
    assert isolated(["sh", "-c", script, trackpipe], {"TRACKPIPE_SERVICES": str(tmp_path / "team")}) == set()
