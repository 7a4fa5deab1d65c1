import json
import shutil
import signal
from pathlib import Path

import pytest

from pipelines.workspace import git
from tracking.datasets import boxfile
from tracking.datasets.generated import write_clips
from tracking.files import read_json

pytestmark = pytest.mark.flow


def test_a_version_is_tagged_without_touching_the_branch_or_the_index(trained, mlflow_of):
    tag = mlflow_of(trained).get_model_version("tiny-cafe-fqtrack", "1").tags["git.tag"]
    for file in ("dvc.lock", "params.yaml"):
        assert git.run(trained.folder, "show", f"{tag}:{file}") == (trained.folder / file).read_text().strip()
    assert not git.run(trained.folder, "branch") and not git.run(trained.folder, "ls-files")


def test_a_kill_at_any_point_of_a_registration_leaves_one_champion(copy):
    told = copy.run("python", Path(__file__).with_name("killed_registration.py")).stdout
    *killed, whole = map(json.loads, told.splitlines())
    assert whole == [["champion"], "promoted", ["promote"], 0]
    assert len(killed) > 10 and all(ending == [*whole[:3], signal.SIGKILL] for ending in killed)


def test_the_clean_up_shows_first_and_keeps_what_a_version_needs(copy):
    def objects():
        return {file.parent.name + file.name for file in copy.folder.glob(".dvc/cache/files/md5/*/*")}

    needed = {shard["md5"] for shard in read_json(copy.folder / "data/manifests/my-train.json")["shards"]}
    (unused := copy.folder / ".dvc/cache/files/md5/00" / ("0" * 30)).parent.mkdir(exist_ok=True)
    unused.write_bytes(bytes(200_000))
    copy.trackpipe("data", "remove", "my-train")
    for tag in git.run(copy.folder, "tag").split():
        git.run(copy.folder, "tag", "--delete", tag)
    before = objects()
    assert "Nothing was deleted" in copy.trackpipe("clean").stdout and objects() == before
    copy.trackpipe("clean", "--yes")
    assert not unused.exists() and needed <= objects()


@pytest.mark.slow
def test_a_fine_tuned_fqtrack_is_estimated_and_reproduced(copy):
    options = ("--preset", "finetune", "--set=trackers=fqtrack")
    assert "train@fqtrack has about 40 steps" in copy.trackpipe("run", *options, "--dry-run").stderr
    result = copy.trackpipe("run", *options)
    assert "train_metricnet@fqtrack: fine-tuning fqtrack/1" in result.stderr
    assert "Too few gate sequences" in result.stdout
    copy.trackpipe("promote", "fqtrack@candidate")
    assert "Nothing to run" in copy.trackpipe("run").stderr
    shutil.rmtree(copy.folder / ".trackpipe/parents")
    outcome = json.loads(copy.trackpipe("reproduce", "fqtrack", "--json").stdout)
    assert outcome["matches"] and outcome["steps"] == {"tracker": 40, "metricnet": 4, "evaluator": 4}

    [lineage] = (f for f in copy.folder.rglob("lineage.json") if read_json(f)["parent"])
    lineage.write_text(json.dumps(read_json(lineage) | {"deterministic": False}))
    assert "validation AUC had to be within 0.02" in copy.trackpipe("reproduce", "fqtrack").stdout

    write_clips(copy.folder / "new", count=4, frames=30, seed=5)
    copy.trackpipe("data", "add", "new", "new", "--role", "train")
    message = copy.trackpipe("run", "train", "--set=datasets.my-train.role=test", code=1).stderr
    assert "fqtrack/2 or an ancestor learnt from these test videos" in message


@pytest.mark.slow
def test_the_gate_skips_what_the_champion_saw_and_waits_for_a_person(copy, tmp_path):
    def run(*settings):
        return copy.trackpipe("run", "evaluate", "--set=trackers=gfetrack", *settings).stdout

    write_clips(tmp_path / "new", count=3, frames=12, seed=5)
    copy.trackpipe("data", "add", "new", tmp_path / "new", "--role", "train")
    told = run("--set=split={val: 0, gate: 0.6}")
    gated = read_json(copy.folder / "data/splits/gate.json")["families"]
    new = [name.removeprefix("new/") for name in gated if name.startswith("new/")]
    assert len(gated) > len(new) > 0 and f"there are {len(new)}." in told

    boxfile.write(file := tmp_path / "new" / f"{new[0]}.txt", boxfile.read(file) + 1)
    assert f"The gate's new/{new[0]} changed" in run()
    copy.trackpipe("accept-labels", "gfetrack")
    copy.trackpipe("promote", "gfetrack@candidate")
    copy.trackpipe("rollback", "gfetrack")
    assert "waits for `trackpipe release gfetrack`" in run("--set=seed=1")
    copy.trackpipe("release", "gfetrack")
    assert "Too few gate sequences" in run()
