"""Getting data in: fetching, incremental ingest, S3 and leaks."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pipelines import manifests
from pipelines.stages import ingest
from pipelines.workspace import datasets, params_file
from tests.pipelines.downloads.http_server import Server
from tests.test_docs import blocks
from tracking.datasets.generated import write_clips
from tracking.errors import UserError

pytestmark = pytest.mark.flow


def write_clip(folder, seed):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(np.random.default_rng(seed).integers(0, 256, (2, 24, 24, 3), np.uint8)):
        cv2.imwrite(str(folder / f"{number}.bmp"), frame)
    (folder / "boxes.txt").write_text("4,4,12,12\n" * 2)


def packed(output):
    return tuple(int(n.replace(",", "")) for n in re.search(r"packed (\S+) of (\S+) shards", output).groups())


@pytest.mark.slow
def test_ingest_resumes_and_packs_only_what_changed(workspace, shell, tmp_path):
    def shards():
        return {row["name"]: row["shard"] for row in manifests.rows(workspace.root / manifests.file("mine"))}

    source, receipts = tmp_path / "clips", workspace.state / "receipts"
    for number in range(1000):
        write_clip(source / str(number), number)
    shell.trackpipe("data", "add", "mine", source, "--role", "train")
    process = shell.start("trackpipe", "stage", "ingest@mine")
    while len(list(receipts.glob("*.json"))) < 300:
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    due, total = packed(shell.run("dvc", "repro", "ingest@mine").stderr)
    assert 0 < due <= 700 and total == 1000
    before = shards()

    write_clip(source / "new", 1000)
    write_clip(source / "1", 1001)
    (source / "2" / "boxes.txt").write_text("5,4,12,12\n" * 2)
    shutil.rmtree(source / "3")
    unread = source / "4" / "0.bmp"  # Reading this frame would now fail.
    status = unread.stat()
    unread.write_bytes(bytes(status.st_size))
    os.utime(unread, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert packed(shell.run("dvc", "repro", "ingest@mine").stderr) == (3, 1000)
    assert {name for name, _ in before.items() ^ shards().items()} == {"new", "1", "2", "3"}
    assert "Nothing to run" in shell.trackpipe("run", "ingest").stderr
    assert "up to date" in shell.dvc("status", "ingest@mine", "data/shards/mine.dvc")


@pytest.mark.slow
def test_a_bucket_and_a_download_train_from_a_store_on_s3(workspace, shell, s3, bucket, tmp_path):
    write_clips(tmp_path / "train", count=3, frames=24, seed=0)
    write_clips(tmp_path / "test", count=1, frames=24, seed=1)
    s3.put(f"{tmp_path}/train/", f"{bucket}/clips/", recursive=True)
    archive = shutil.make_archive(tmp_path / "test", "zip", tmp_path / "test")
    remote, run = blocks("docs/stores.md", "sh")[0].splitlines()
    shell.follow(remote.replace("s3://bucket/trackpipe", f"{bucket}/dvc"))
    shell.trackpipe("data", "add", "mine", f"{bucket}/clips", "--role", "train")
    settings = ["store.encoding=decoded", "trackers=gfetrack", "gfetrack.training.steps=4"]
    with Server() as web:
        url, web.drop_after = web.put("test.zip", Path(archive).read_bytes()), 20_000
        shell.trackpipe("data", "add", "theirs", url, "--role", "test", "--layout", "clips")
        assert "fetch@theirs: done" in shell.follow(" --set ".join([run, *settings]))
    assert json.loads((workspace.root / "metrics/gfetrack.json").read_text())["test"]["theirs"]["auc"] > 0
    assert "sha256:" in (workspace.root / "data/checksums/theirs.json").read_text()
    shards = {
        row["shard"]
        for name in ("mine", "theirs")
        for row in manifests.rows(workspace.root / manifests.file(name))
    }
    assert len(shards) == 4 and all(
        s3.exists(f"{bucket}/dvc/files/md5/{md5[:2]}/{md5[2:]}") for md5 in shards
    )
    assert not [file for md5 in shards for file in workspace.root.rglob(f"*{md5[2:]}*")]
    assert "Nothing to run" in shell.trackpipe("run").stderr
    shell.dvc("push")

    s3.put(f"{tmp_path}/test/", f"{bucket}/clips/", recursive=True)
    assert f"{bucket}/clips" in shell.dvc("status", "ingest@mine")


@pytest.mark.slow
def test_a_reencoded_test_video_stops_the_run_and_is_excluded_after_its_source_is_gone(
    workspace, shell, samples, tmp_path
):
    (source := tmp_path / "clips").mkdir()
    for file in (samples / "train" / "clips").glob("*"):
        if file.stem in ("vot-book", "davis-blackswan", "davis-car-shadow"):
            (source / file.name).symlink_to(file.resolve())
    datasets.add(workspace, "clips", source, role="train")
    datasets.add(workspace, "vot", samples / "layouts" / "vot2018", role="test")
    message = shell.trackpipe("run", code=1).stderr
    assert "vot-book in clips (train) and book in vot (test)" in message and "train@" not in message

    shutil.rmtree(source)
    shell.trackpipe("data", "exclude", "clips", "vot-book")
    again = shell.trackpipe("run", "split", "--set=split.val=0", "--set=split.gate=0").stderr
    assert "packs from the stored shards" in again and "split: done" in again
    shell.trackpipe("data", "exclude", "clips", "vot-book", "--undo")
    job = SimpleNamespace(
        name="ingest@clips", key="clips", workspace=workspace, input=workspace.root.joinpath
    )
    job.params = params_file.read(workspace)
    with pytest.raises(UserError, match="can't stand in"):
        ingest.run(job)
