"""The stages from `bundle` to `report` on a benchmark of each kind, without Ray, Prefect and DVC."""

import shutil
from functools import partial
from types import SimpleNamespace

import pytest

from pipelines import manifests, stages
from pipelines.cli.pipeline import _print_scores
from pipelines.compute import mapping
from pipelines.job import Job
from pipelines.stages import tracks
from pipelines.workspace import Workspace
from pipelines.workspace.params import AllParams
from tests.tracking.datasets.writers import WRITERS
from tracking import bundle, presets
from tracking.datasets import layouts
from tracking.files import read_json, write_json
from tracking.scoring import zips
from tracking.store.pack import pack

DATASETS = {
    "learnt": ("got10k", "train", "train"),
    "unsampled": ("lasot", "train", "train"),
    "got-val": ("got10k", "val", "test"),
    "got-test": ("got10k", "test", "test"),
    "vot": ("vot2018", "test", "test"),
}


def one_by_one(_job, work, items, *_, keep, **__):
    return [keep(index, work(item)) for index, item in enumerate(items)]


@pytest.fixture(scope="module")
def root(tmp_path_factory, untrained):
    root = tmp_path_factory.mktemp("workspace")
    for layout in ("got10k", "lasot", "vot2018"):
        WRITERS[layout](root / layout)
    (root / "got10k/train/list.txt").unlink()
    (root / "got10k/train/GOT-10k_Train_000002").rename(root / "got10k/train/GOT-10k_Train_000004")
    parts = {role: {} for role in ("train", "val", "test")}
    for name, (layout, split, role) in DATASETS.items():
        rows = pack(layouts.read(root / layout, layout, split), None, root / f"{name}.arrow")
        manifests.write(root / manifests.file(name), [{"md5": name, "sequences": rows}])
        shards, kind = {name: {"trainable": [], "scorable": [0, 1]}}, layouts.LAYOUTS[layout]
        parts[role][name] = {
            "weight": 1,
            "protocol": layout,
            "benchmark_size": kind.size(split),
            "shards": shards,
        }
    for role, datasets in parts.items():
        write_json(root / f"data/splits/{role}.json", {"format": 1, "datasets": datasets})
    shutil.copytree(untrained["gfetrack"], root / "models/gfetrack")
    (root / "curves/gfetrack").mkdir(parents=True)
    (root / "curves/gfetrack/tracker.csv").write_text("step,loss\n1,2\n")
    (root / "pins.yaml").write_text("parents: {gfetrack: {}}")
    write_json(root / "tuned.json", {"got-test": {"tuning": {"inference": {}}}})

    keys = ("layout", "split", "role")
    params = AllParams(
        trackers=["gfetrack"],
        store={"context": 20},
        datasets={
            name: {"source": name, **dict(zip(keys, own, strict=True))} for name, own in DATASETS.items()
        },
        gfetrack=presets.settings("small", "gfetrack", sampling={"datasets": {"learnt": 1}}),
    )
    shards = SimpleNamespace(place=lambda md5, _: root / f"{md5}.arrow", indexes=root / "indexes", shelf=None)
    job = partial(Job, workspace=Workspace(root), params=params, shards=shards, digest="", drafts=root)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tracks.room, "uses_gpu", lambda _: False)
        patch.setattr(mapping, "map_items", one_by_one)
        for name in ("bundle@gfetrack", "evaluate@gfetrack", "evaluate_tuned@got-test", "report"):
            stages.function(name)(job(name, stop=None))
    return root


def test_a_bundle_records_only_what_it_sampled(root):
    learnt = {"layout": "got10k", "split": "train", "sequences": 2, "forbidden_by_vot": 1}
    assert bundle.trained_on(root / "bundles/gfetrack") == {"learnt": learnt}


def test_each_test_set_has_its_own_protocols_metrics(root):
    metrics = read_json(root / "metrics/gfetrack.json")["test"]
    assert metrics["got-test"] == {"sequences": 2, "of_sequences": 180, "breaches": 0}
    assert {"ao", "sr50", "sr75", "still_ao"} < set(metrics["got-val"])
    assert metrics["vot"]["breaches"] == 1 and "robustness" in metrics["vot"]
    page = (root / "report/index.html").read_text()
    assert "<code>got10k</code>" in page and "<code>vot2018</code>" in page


@pytest.mark.parametrize("folder", ["results/gfetrack/test/got-test", "scores/got-test"])
def test_a_withheld_set_gets_a_submission(root, folder):
    assert len(zips.read(root / folder / "submission.zip")) == 4


def test_a_run_prints_each_headline_and_flags_a_breach(root, capsys):
    _print_scores(Workspace(root), ["gfetrack"])
    out = capsys.readouterr().out
    assert f"{read_json(root / 'metrics/gfetrack.json')['test']['got-val']['ao']:.3f}" in out
    assert "!" in out and "VOT forbids 1,000" in out and "truth is withheld" in out
