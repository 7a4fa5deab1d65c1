import csv
import json
import shutil
from functools import partial

import cv2
import numpy as np
import pytest

from pipelines import exporting
from pipelines.exporting import card, clips
from pipelines.graph import Graph
from pipelines.stages import split_files
from pipelines.workspace import params_file
from pipelines.workspace.params import Dataset
from tracking import bundle, presets
from tracking.datasets import generated
from tracking.errors import UserError
from tracking.files import read_json, write_json
from tracking.runtimes import graphs
from tracking.store.pack import pack


def deal(workspace, monkeypatch, roles, frames):
    """Writes the splits that a run would, with a dataset of generated sequences for each name."""
    params = params_file.read(workspace)
    datasets = {name: dataset for name, (_, dataset, _) in roles.items()}
    params = params.model_copy(update={"datasets": datasets})
    monkeypatch.setattr(params_file, "read", lambda _: params)
    monkeypatch.chdir(workspace.root)
    splits = {role: {} for role in split_files.ROLES}
    with Graph.open(workspace, params.storage) as graph:
        for name, (role, _, seeds) in roles.items():
            made = [generated.write_frames(workspace.root.parent / f"{name}{n}", frames, n) for n in seeds]
            pack(made, None, file := workspace.root / "shard")
            shards = {graph.shards.add(file): {"trainable": [], "scorable": list(range(len(made)))}}
            splits[role][name] = {"weight": 1, "protocol": "clips", "benchmark_size": None, "shards": shards}
    for role, parts in splits.items():
        write_json(workspace.root / split_files.file(role), {"format": split_files.FORMAT, "datasets": parts})


def dataset(role, **fields):
    return Dataset.model_construct(role=role, **fields)


def test_an_export_reads_no_test_set_and_no_gate_share(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    assert clips.for_export(int8=False) == ([], None)
    with pytest.raises(UserError, match="role train"):
        clips.for_export(int8=True)
    roles = {
        "train": ("train", dataset("train"), [0]),
        "val": ("val", dataset("val"), [1]),
        "gate": ("gate", dataset("train"), [2]),
        "test": ("test", dataset("test"), [3]),
        "official": ("val", dataset("val", split="test"), [4]),
        "moved": ("train", dataset("test"), [5]),
    }
    deal(workspace, monkeypatch, roles, frames=2)
    assert [[s.name for s in part] for part in clips.for_export(int8=True)] == [["val1"], ["train0"]]


def test_an_export_deletes_nothing_of_the_users_and_int8_needs_a_workspace(shell_in, untrained, tmp_path):
    (tmp_path / "notes.txt").touch()
    for options, cause in (("--out .", "would delete notes.txt"), ("--out new --int8", "not in a workspace")):
        result = shell_in(tmp_path).trackpipe("export", untrained["gfetrack"], *options.split(), code=1)
        assert cause in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_the_card_gives_the_version_scores_graphs_and_terms(exported, tmp_path):
    folder = shutil.copytree(exported["fqtrack"], tmp_path / "bundle")

    def text(**layouts):
        data = {name: {"layout": layout, "split": None, "sequences": 7} for name, layout in layouts.items()}
        write_json(folder / bundle.CONFIG, read_json(folder / bundle.CONFIG) | {"trained_on": data})
        card.write(folder, graphs.read(folder), "fqtrack/3", {"auc": {"test.otb": 0.6021}, "ao": {}})
        return (folder / card.FILE).read_text("utf-8")

    written = text(mine="clips", got="got10k", drone="uav123-10fps")
    for fact in (
        "version fqtrack/3",
        "| auc | test.otb | 0.602 |",
        "`memory` float32 1×N×64×97<br>`crops` uint8 1×128×128×3 | `response` float32 1×16×16",
        "The terms of got are for non-commercial",
        "GOT-10k: CC BY-NC-SA 4.0",
        "UAV123: no licence stated",
        "| mine | clips | 7 | not recorded: check the source |",
    ):
        assert fact in written
    assert "learnt from are not recorded" in text()


@pytest.mark.slow
def test_a_trained_export_flags_a_target_that_leaves_the_frame(workspace, shell, monkeypatch, tmp_path):
    from benchmarks.stores import packed
    from tracking.gfetrack.training import task
    from tracking.sampling.mixture import Mixture, Source
    from tracking.training.loop import Training

    settings = presets.settings("small", "gfetrack", training={"steps": 250})
    learnt = [generated.write_frames(tmp_path / str(seed), 20, seed) for seed in range(12)]
    mixture = Mixture([Source(1, packed(learnt, tmp_path))])
    training = Training(partial(task, settings), mixture, None, settings.training, 0, "cpu")
    list(training.run())
    bundle.write(source := tmp_path / "trained", "gfetrack", settings, [])
    bundle.weights_file(source, "tracker").write_bytes(training.safetensors())
    roles = {"train": ("train", dataset("train"), range(3)), "val": ("val", dataset("val"), range(20, 26))}
    deal(workspace, monkeypatch, roles, frames=40)
    record = exporting.export(source, out := tmp_path / "out", False, None, {})
    assert record.validation.auc["float32"] > 0.5 and record.lost.recall > 0.8

    unseen = generated.write_frames(tmp_path / "unseen", 1, seed=40)
    [picture], (x, _, w, _) = unseen.frames(), unseen.boxes[0]
    shifts = np.arange(0, x + w + 100, 5)
    (tmp_path / "pan").mkdir()
    for index, shift in enumerate(shifts):
        moved = cv2.warpAffine(picture[..., ::-1], np.array([[1, 0, -shift], [0, 1, 0]]), (320, 240))
        cv2.imwrite(tmp_path / "pan" / f"{index}.png", moved)
    box = ",".join(map(str, unseen.boxes[0]))
    shell.trackpipe("track", tmp_path / "pan", "--box", box, "--model", out, "--out", "pan.csv")
    rows = csv.DictReader((workspace.root / "pan.csv").read_text().splitlines())
    flagged = np.array([row["lost"] == "1" for row in rows])
    assert not flagged[shifts <= x].any() and flagged[shifts >= x + w].mean() > 0.8

    again = json.loads(shell.trackpipe("export", source, "--out", out, "--json").stdout)
    assert again["precision"] == "float32" and (out / card.FILE).is_file()
