import json
import shutil
from pathlib import Path

import pytest

from pipelines.team.settings import Settings
from tests.pipelines.cluster.rig import Node, files_with
from tests.test_docs import blocks

pytestmark = pytest.mark.flow


@pytest.mark.slow
def test_the_flow_runs_on_two_nodes_and_registers_in_the_teams_mlflow(rig, unbroken, stage_runs):
    assert "2 CPUs and 0 GPUs on 2 nodes" in unbroken.stderr
    assert "a batch of 5 is enough for only 2 workers" in unbroken.stderr
    rig.trackpipe("run")
    client, [*_, run] = stage_runs("train@gfetrack")
    for tracker in ("fqtrack", "gfetrack"):
        assert client.get_model_version_by_alias(f"fleet-{tracker}", "champion").version == "1"
    metrics = run.data.metrics
    assert metrics["samples_per_second"] > 1 and metrics["peak_memory_gb"] > 0.1
    assert 0 < metrics["data_wait_share"] < 1
    assert not rig.checkpoints() and not (rig.shell.folder / ".trackpipe/mlflow/mlflow.db").exists()
    assert list(rig.node.shell.folder.glob("parcels/*/model.safetensors"))
    assert not list(rig.node.shell.folder.rglob("_ray_pkg_*"))


def test_no_credential_is_in_the_workspace_a_log_or_mlflow(rig, unbroken):
    secrets = Settings.read(rig.team.folder).secrets.values()
    homes = [Path(process.environ()["HOME"]) for process in rig.node.family()[1:2]]
    assert list(homes[0].glob("session_latest/logs/*"))
    folders = [
        rig.shell.folder,
        rig.node.shell.folder,
        *homes,
        *map(rig.team.folder.joinpath, ("logs", "postgres")),
    ]
    assert not files_with(secrets, *folders)


@pytest.mark.slow
def test_the_doctor_refuses_a_node_with_other_code_and_names_each_remedy(rig, shell_in, tmp_path):
    for package in ("tracking", "pipelines"):
        shutil.copytree(Path(__file__).parents[3] / package, tmp_path / "code" / package)
    with (tmp_path / "code/tracking/boxes.py").open("a") as file:
        file.write("X = 1\n")
    (tmp_path / "node").mkdir()
    variables = rig.variables | {"PYTHONPATH": str(tmp_path / "code")}
    stale = Node("stale", shell_in(tmp_path / "node"), rig.shell.folder, variables)
    stale.start()
    try:
        wrong = {"MLFLOW_TRACKING_PASSWORD": "wrong", "PREFECT_API_AUTH_STRING": "wrong"}
        findings = json.loads(rig.trackpipe("doctor", "--json", code=1, env=wrong).stdout)
        refusal = rig.trackpipe("stage", "ingest@on-disk", code=1).stderr
    finally:
        stale.stop()
    faults = {finding["subject"]: finding["message"] for finding in findings if not finding["ok"]}
    assert set(faults) == {"MLflow", "Prefect", "node stale"}
    assert "MLFLOW_TRACKING_PASSWORD" in faults["MLflow"] and "PREFECT_API_AUTH_STRING" in faults["Prefect"]
    assert "stale: its code differs in tracking/boxes.py" in refusal and "started" not in refusal
    assert "FAULT" not in rig.trackpipe("doctor").stdout


@pytest.mark.slow
def test_the_guide_to_a_cluster_runs_until_it_needs_gpus(rig, shell, clips):
    shell.trackpipe("data", "add", "clips", clips, "--role", "train")
    told = shell.follow(blocks("docs/cluster.md", "sh")[2], code=1, env=rig.variables)
    assert "node second" in told and "FAULT" not in told
    assert "fqtrack needs 4 workers with 1 CPU and a GPU each" in told


def test_a_training_that_cant_fit_says_so_before_any_work(rig, unbroken):
    params = (rig.shell.folder / "params.yaml").read_bytes()
    message = rig.trackpipe("run", "--set=seed=1", "--set=compute.device=gpu", code=1).stderr
    (rig.shell.folder / "params.yaml").write_bytes(params)
    assert "and a GPU, and Ray has 2 CPUs and 0 GPUs" in message and "started" not in message
