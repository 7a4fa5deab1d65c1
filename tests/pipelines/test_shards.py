"""The contract with DVC's cache, whose layout `pipelines.shards` writes to directly."""

import shutil

from pipelines.graph import Graph
from pipelines.shards import pointer_file
from pipelines.workspace import datasets


def test_dvc_pushes_pulls_and_keeps_shards(workspace, shell, clips, tmp_path):
    datasets.add(workspace, "mine", clips, role="train")
    pointer = pointer_file(workspace.root, "mine")
    with Graph.open(workspace) as graph:
        shards, md5s = graph.shards, []
        for content in ("one", "two", "dropped"):
            (tmp_path / "shard").write_text(content)
            md5s.append(shards.add(tmp_path / "shard"))
        shards.track(md5s[:2], pointer, tmp_path)
        graph.link_shards("mine")
    assert "up to date" in shell.dvc("status", pointer)

    shell.dvc("gc", "--workspace", "--force")
    assert [shards.has(md5) for md5 in md5s] == [True, True, False]

    shell.dvc("remote", "add", "--default", "team", tmp_path / "remote")
    shell.dvc("push")
    shutil.rmtree(shards.objects)
    shutil.rmtree(pointer.with_suffix(""))
    shell.dvc("pull", "--allow-missing")
    assert [shards.path(md5, "mine").read_text() for md5 in md5s[:2]] == ["one", "two"]
