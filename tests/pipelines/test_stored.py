"""What users have stored. The examples are as earlier releases wrote them, and are never written anew."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from pipelines.exporting.clips import videos
from pipelines.registry import by_hand, lineage, registered_name
from pipelines.registry.labels import Ledger
from pipelines.registry.versions import Registry
from pipelines.stages import exposure
from pipelines.team import Team
from pipelines.workspace import FORMAT, datasets, params_file, sources
from pipelines.workspace.upgrade import GRAPH
from tracking.errors import UserError

STORED = Path(__file__).with_name("stored")
OWN_STAGE = "\n  # Ours.\n  notify:\n    cmd: echo done\n"


@pytest.mark.parametrize("old", [1, 2])
def test_an_older_workspace_is_upgraded_with_its_own_stages(workspace, shell, clips, old):
    yaml, graph = YAML(typ="safe", pure=True), workspace.root / "dvc.yaml"
    datasets.add(workspace, "mine", clips, role="train")
    graph.write_text((STORED / f"workspace-{old}.dvc.yaml").read_text() + OWN_STAGE)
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


def test_a_workspace_of_format_3_opens_with_its_checksums_manifest_splits_and_shards(workspace, shell):
    with zipfile.ZipFile(STORED / "workspace-3.zip") as archive:
        archive.extractall(workspace.root)
    for shard in workspace.root.glob("data/shards/clips/*.arrow"):
        (cached := workspace.root / ".dvc/cache/files/md5" / shard.stem[:2]).mkdir(parents=True)
        shutil.copyfile(shard, cached / shard.stem[2:])
    sequences = sorted(videos(workspace, "train", most=9), key=lambda sequence: sequence.name)
    assert [sequence.name for sequence in sequences] == ["frames", "video"]
    for green, sequence in zip((100, 160), sequences, strict=True):
        np.testing.assert_array_equal(sequence.boxes, [[10, 8, 16, 12], [np.nan] * 4, [12, 8, 16, 12]])
        colours = [(40 * number, green, 200) for number in range(3)]
        np.testing.assert_allclose([frame[5, 5] for frame in sequence.frames()], colours, atol=4)
    fetched, _ = sources.fetch(
        workspace, "clips", params_file.read(workspace).datasets["clips"], lambda *_: None
    )
    assert (fetched / "video.mp4").exists()
    [listed] = json.loads(shell.trackpipe("data", "list", "--json").stdout)
    assert (listed["sequences"], listed["frames"]) == (2, 6) and listed["version"]
    assert "train@fqtrack" in json.loads(shell.trackpipe("run", "--dry-run", "--json").stdout)["stages"]


def test_what_a_bundle_has_seen_and_a_lineage_open(tmp_path):
    shutil.copyfile(STORED / "seen-1.json", tmp_path / exposure.FILE)
    assert len(exposure.read(tmp_path)) == 12
    made = json.loads((STORED / "lineage-1.json").read_text())
    assert made["format"] == lineage.FORMAT and lineage.tags(made)["deterministic"] == "True"
    assert params_file.changed(made["params"], [], "its lineage").gfetrack.training.steps == 500
    assert lineage.differences(made, made | {"deterministic": False}) == {"deterministic": (True, False)}


def test_a_registered_model_opens_with_its_history_its_hold_and_its_labels(workspace):
    stored, registry = json.loads((STORED / "registry-1.json").read_text()), Registry(workspace)
    client, name = registry.client, registered_name(registry.project, "fqtrack")
    run = client.create_run(registry.experiment()).info.run_id
    client.log_dict(run, stored["labels.json"], "labels.json")
    client.create_registered_model(name, stored["tags"] | {"labels": run})
    for tags in stored["versions"]:
        client.create_model_version(name, "s3://trackpipe/none", tags=tags)
    client.set_registered_model_alias(name, "champion", "1")
    aliases = registry.aliases("fqtrack")
    assert [(change.action, change.champion) for change in aliases.history()] == [
        ("promote", 1),
        ("promote", 2),
        ("rollback", 1),
    ]
    assert aliases.hold().why == "it drifts" and Ledger(registry, "fqtrack").awaiting() == ["b"]
    assert [version.outcome for version in registry.versions("fqtrack")] == ["promoted", "promoted"]

    client.set_registered_model_tag(name, "format", "2")
    with pytest.raises(UserError, match="Upgrade trackpipe"):
        by_hand.release(registry, "fqtrack", "")


def test_the_settings_of_a_teams_services_open(tmp_path):
    shutil.copyfile(STORED / "services-1.txt", tmp_path / "services.env")
    variables = Team(tmp_path).variables()
    assert (variables["RAY_ADDRESS"], variables["RAY_AUTH_TOKEN"]) == ("127.0.0.1:6379", "example-ray")
