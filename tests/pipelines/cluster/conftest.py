"""One tiny training on two nodes, which the tests here examine or repeat."""

import pytest

from pipelines.services import mlflow_store
from pipelines.workspace.create import create
from tests.pipelines.cluster.rig import Node, Rig
from tests.pipelines.flow.conftest import TINY
from tests.pipelines.team_services import running_team
from tracking import pretrained
from tracking.config import Model
from tracking.datasets.generated import write_clips

ON_TWO_NODES = [
    *TINY,
    "gfetrack.training={steps: 140, batch: 5}",
    "compute={workers: {gfetrack: 3}, checkpoint_seconds: 0.5}",
]

team = pytest.fixture(running_team, scope="package", name="team")


@pytest.fixture(scope="package")
def rig(team, shell_in, user_namespaces, tmp_path_factory):
    pretrained.weights(Model().backbone)
    base = tmp_path_factory.mktemp("driver")
    workspace = create(base / "fleet")
    node = Node("second", shell_in(tmp_path_factory.mktemp("node")), base, team.variables())
    rig = Rig(team, node, shell_in(workspace.root))
    write_clips(base / "train", count=6, frames=44, seed=0)
    write_clips(base / "test", count=2, frames=24, seed=1)
    rig.s3.put(f"{base}/train/", "trackpipe/fleet/", recursive=True)
    rig.shell.dvc("remote", "add", "--default", "team", "s3://trackpipe/dvc")
    rig.trackpipe("data", "add", "in-bucket", "s3://trackpipe/fleet", "--role", "train")
    rig.trackpipe("data", "add", "on-disk", base / "test", "--role", "test")
    node.start()
    yield rig
    node.stop()


@pytest.fixture(scope="package")
def unbroken(rig):
    """GFETrack's first training, with its weights and its curve."""
    result = rig.trackpipe("run", "train@gfetrack", *(f"--set={setting}" for setting in ON_TWO_NODES))
    files = ("models/gfetrack/tracker.safetensors", "curves/gfetrack/tracker.csv")
    result.outputs = {rig.shell.folder / file: (rig.shell.folder / file).read_bytes() for file in files}
    return result


@pytest.fixture
def stage_runs(rig, monkeypatch):
    """Gives the team's MLflow, and its runs of a stage, the newest first."""
    for name, value in rig.variables.items():
        monkeypatch.setenv(name, value)
    client = mlflow_store.connect(None)

    def find(name):
        experiment = client.get_experiment_by_name("fleet").experiment_id
        return client, client.search_runs([experiment], f"run_name = '{name}'")

    return find
