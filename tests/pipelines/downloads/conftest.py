import hashlib
import json
import random

import huggingface_hub.constants  # noqa: F401  It reads HF_ENDPOINT once, which mustn't be a test's.
import pytest

from pipelines.downloads import disk, fetching, retries
from tests.pipelines.downloads.http_server import Reply, Server, zipped


@pytest.fixture(autouse=True)
def brief_waits(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "sources" / "sample"


@pytest.fixture
def fetch(folder):
    def call(source, folder=folder, **options):
        usual = {
            "split": None,
            "checksum": None,
            "pinned": {},
            "advance": lambda *_: None,
            "check": lambda: None,
        }
        return fetching.fetch(str(source), folder, **usual | options)

    return call


@pytest.fixture(scope="session")
def contents():
    def read(root):
        return {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}

    return read


@pytest.fixture(scope="session")
def files():
    return {"clip/video.bin": random.Random(0).randbytes(300_000), "clip/boxes.txt": b"1,2,3,4\n"}


@pytest.fixture(scope="session")
def archive(files):
    return zipped(files)


@pytest.fixture
def free(monkeypatch):
    """Sets the bytes that the disk has to spare."""
    return lambda size: monkeypatch.setattr(disk, "room", lambda _: size)


@pytest.fixture
def publish(server, monkeypatch):
    """Makes the server a hub, and puts a dataset on it. Archives are in LFS."""
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_TOKEN", "hf_secret")

    def put(repo, files, revision=None, page=1000):
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        tree = [{"type": "directory", "path": "train", "size": 0, "oid": commit}]
        for name, content in files.items():
            server.put(f"datasets/{repo}/resolve/{commit}/{name}", content)
            blob = hashlib.sha1(content).hexdigest()
            tree.append({"type": "file", "path": name, "size": len(content), "oid": blob})
            if name.endswith(".zip"):
                digest = hashlib.sha256(content).hexdigest()
                tree[-1]["lfs"] = {"size": len(content), "oid": digest, "pointerSize": 130}
        listing = f"api/datasets/{repo}/tree/{commit}?recursive=true"
        for at in range(0, len(tree), page):
            link = {"Link": f'<{server.url}/moved/{listing}&cursor={at + page}>; rel="next"'}
            reply = Reply(
                200, link if at + page < len(tree) else {}, json.dumps(tree[at : at + page]).encode()
            )
            server.put(listing + f"&cursor={at}" * bool(at), reply)
        path = f"api/datasets/{repo}" + (f"/revision/{revision}" if revision else "")
        server.put(path, json.dumps({"id": repo, "sha": commit}).encode())
        return f"datasets/{repo}/resolve/{commit}"

    return put
