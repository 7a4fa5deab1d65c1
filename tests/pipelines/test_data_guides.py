"""The docs' examples of adding data, as they are written."""

import hashlib
import shutil
from pathlib import Path

from pipelines.workspace import params_file
from tests.pipelines.downloads.http_server import Server
from tests.test_docs import blocks
from tests.tracking.datasets import writers


def test_a_catalogue_name_a_url_and_a_folder_of_archives(workspace, shell, clips, tmp_path):
    writers.got10k(tmp_path / "got10k")
    shutil.make_archive(
        tmp_path / "Downloads/full_data/train_data/split_01", "zip", tmp_path / "got10k/train"
    )
    archive = Path(shutil.make_archive(tmp_path / "drones", "gztar", clips)).read_bytes()
    with Server() as web:
        example = (
            blocks("docs/downloads.md", "sh")[0]
            .replace("https://example.org/drones.tar.gz", web.put("drones.tar.gz", archive))
            .replace("9f86d0…", hashlib.sha256(archive).hexdigest())
        )
        shell.follow(example, env={"HOME": str(tmp_path), "http_proxy": web.url, "https_proxy": web.url})
    assert [request.path for request in web.requests] == ["drones.tar.gz"]
    layouts = {name: dataset.layout for name, dataset in params_file.read(workspace).datasets.items()}
    assert layouts == {"otb": "otb", "coco": "coco", "drones": "clips", "got10k": "got10k"}


def test_grouping_by_the_top_folder(workspace, shell, clips, tmp_path):
    shutil.copytree(clips, tmp_path / "clips" / "monday")
    shell.follow(blocks("docs/datasets.md", "sh")[1], env={"HOME": str(tmp_path)})
    assert params_file.read(workspace).datasets["harbour"].group_by == "^[^/]+"
