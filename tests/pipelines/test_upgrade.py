from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pipelines.workspace import FORMAT, datasets
from pipelines.workspace.upgrade import GRAPH

OWN_STAGE = "\n  # Ours.\n  notify:\n    cmd: echo done\n"


@pytest.mark.parametrize("old", [1, 2])
def test_an_older_workspace_is_upgraded_with_its_own_stages(workspace, shell, clips, old):
    yaml, graph = YAML(typ="safe", pure=True), workspace.root / "dvc.yaml"
    datasets.add(workspace, "mine", clips, role="train")
    graph.write_text(Path(__file__).with_name(f"workspace-{old}.dvc.yaml").read_text() + OWN_STAGE)
    params, pins = (yaml.load(workspace.root / file) for file in ("params.yaml", "pins.yaml"))
    del params["compute"], params["gate"], params["intake"], params["fqtrack"]["finetune"], pins["parents"]
    if old == 1:
        del params["storage"], params["store"]["encoding"], pins["fetched"], pins["large"], pins["watched"]
        del (mine := params["datasets"]["mine"])["checksum"], mine["group_by"], mine["exclude"]
    for file, values in {"params.yaml": params, "pins.yaml": pins}.items():
        yaml.dump(values, workspace.root / file)

    assert shell.trackpipe("run", "--dry-run", "--set", "seed=1").stdout.startswith("ingest@mine")
    assert workspace.format == FORMAT and graph.read_text().endswith(OWN_STAGE)
    upgraded = yaml.load(graph)
    assert upgraded["stages"].pop("notify") and upgraded == yaml.load(GRAPH)
    assert "ingest@mine" in shell.dvc("status")
    params = yaml.load(workspace.root / "params.yaml")
    assert params["seed"] == 0 and params["datasets"]["mine"]["exclude"] == []
