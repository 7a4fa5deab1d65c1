"""The contract with DVC's cache, whose layout `pipelines.shards` writes to directly."""

import shutil
from functools import partial

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from benchmarks import index
from benchmarks.stores import packed
from pipelines.graph import Graph
from pipelines.shards import pointer_file
from pipelines.workspace import datasets
from pipelines.workspace.params import Storage
from tracking import presets
from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.gfetrack import samples
from tracking.sampling.mixture import Mixture, Source
from tracking.store.index import Index
from tracking.store.places import Remote
from tracking.store.shard import Stored
from tracking.training.feed import Feed


def test_dvc_pushes_pulls_and_keeps_shards(workspace, shell, clips, bucket, tmp_path):
    datasets.add(workspace, "mine", clips, role="train")
    pointer = pointer_file(workspace.root, "mine")
    with Graph.open(workspace, Storage()) as graph:
        shards, md5s = graph.shards, []
        for content in ("one", "two", "dropped"):
            (tmp_path / "shard").write_text(content)
            md5s.append(shards.add(tmp_path / "shard"))
        shards.track(dict.fromkeys(md5s[:2], 3), pointer, tmp_path)
        graph.link_shards("mine")
    assert "up to date" in shell.dvc("status", pointer)

    shell.dvc("gc", "--workspace", "--force")
    assert shards.missing(md5s) == {md5s[2]}

    shell.dvc("remote", "add", "--default", "team", f"{bucket}/dvc")
    shell.dvc("push")
    shutil.rmtree(shards.objects)
    shutil.rmtree(pointer.with_suffix(""))
    shell.dvc("pull", "--allow-missing")
    assert [shards.place(md5, "mine").read_text() for md5 in md5s[:2]] == ["one", "two"]
    checked_out = pointer.with_suffix("") / f"{md5s[0]}.arrow"
    assert checked_out.samefile(shards.place(md5s[0], "mine"))  # So it takes no more space.


@pytest.fixture
def on_s3(workspace, shell, bucket):
    shell.dvc("remote", "add", "--default", "team", f"{bucket}/dvc")
    with Graph.open(workspace, Storage(place="remote", cache_gb=0.001)) as graph:
        return graph.shards


def test_dvc_pulls_what_was_written_straight_to_s3(on_s3, workspace, shell, tmp_path):
    (tmp_path / "shard").write_text("one")
    md5 = on_s3.add(tmp_path / "shard")
    on_s3.track({md5: 3}, pointer := pointer_file(workspace.root, "mine"), tmp_path)
    assert isinstance(on_s3.place(md5, "mine"), Remote)
    shell.dvc("gc", "--workspace", "--cloud", "--force")
    shell.dvc("pull", pointer)
    assert on_s3.place(md5, "mine").read_text() == "one"


@pytest.mark.parametrize("encoding", ["jpeg", "decoded"])
def test_a_store_on_s3_feeds_the_same_batches_through_a_bounded_cache(on_s3, encoding, clips, tmp_path):
    sequences = layouts.read(clips, "clips")
    local = packed(sequences, tmp_path, encoding=encoding)
    [(file, rows)] = local.rows.items()
    shard = on_s3.place(on_s3.add(file), "mine")

    def batches(index, workers):
        draw = partial(
            samples.small, presets.settings("small", "gfetrack"), mixture=Mixture([Source(1, index)])
        )
        feed = Feed(draw, 0, 0, range(8), on_s3.readers)
        return list(feed.batches(range(4), torch.device("cpu"), workers))

    for workers in (0, 1):  # A fork of this process, which has used S3, would hang.
        assert_close(batches(Index({shard: rows}, on_s3.indexes), workers), batches(local, 0), rtol=0, atol=0)
    np.testing.assert_array_equal(list(Stored(shard, 1).sequence().frames()), list(sequences[1].frames()))
    cached = sum(file.stat().st_size for file in shard.server.cache.rglob("*.val"))
    assert cached <= 1e6 < file.stat().st_size


def test_a_shard_that_is_not_on_the_remote_is_named(on_s3):
    with pytest.raises(UserError, match=r"ab/cdef is missing.*dvc push"):
        Stored(on_s3.place("abcdef", "mine"), 0).sequence()


def test_workers_share_an_indexs_memory(tmp_path):
    job = index.generated_job(tmp_path, videos=1000)
    [own] = index.own_megabytes(job, workers=1)
    [windows] = job.shards.indexes.glob("*/windows")
    assert own < 3 and windows.stat().st_size > 30e6
