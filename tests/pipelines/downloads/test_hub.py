import pytest

from pipelines.downloads import hub
from tests.pipelines.downloads.http_server import Reply, Server, zipped
from tracking.errors import UserError

REPO = {
    ".gitattributes": b"*.zip filter=lfs",
    "README.md": b"read me",
    "train/a.zip": zipped({"a/1.txt": b"1"}),
    "train/list.txt": b"a",
    "train2/b.zip": zipped({"b/2.txt": b"2"}),
}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", {"README.md", "train/a/1.txt", "train/list.txt", "train2/b/2.txt"}),
        ("/train/", {"a/1.txt", "list.txt"}),
        ("/train2/b.zip", {"b/2.txt"}),
    ],
)
def test_a_repository_a_folder_or_a_file_is_fetched_once(fetch, server, publish, contents, path, expected):
    publish("team/clips", REPO)
    first, asked = fetch(f"hf://datasets/team/clips{path}"), len(server.requests)
    assert set(contents(first.root)) == expected
    assert fetch(f"hf://datasets/team/clips{path}", pinned=first.checksums) == first
    assert len(server.requests) == asked == 2 + len(expected)


def test_a_listing_is_read_to_its_last_page_or_to_the_limit(fetch, publish, monkeypatch, tmp_path):
    files = {f"{number}.txt": b"1" for number in range(7)}
    publish("team/clips", files, page=3)
    assert set(fetch("hf://datasets/team/clips").checksums) == set(files)
    monkeypatch.setattr(hub, "MOST_FILES", 6)
    with pytest.raises(UserError, match="has over 6 files"):
        fetch("hf://datasets/team/clips", tmp_path / "again")


def test_a_revision_is_heeded(fetch, publish, contents):
    publish("team/clips", {"list.txt": b"new"})
    publish("team/clips", {"list.txt": b"old"}, revision="v1")
    assert contents(fetch("hf://datasets/team/clips").root) == {"list.txt": b"new"}
    assert contents(fetch("hf://datasets/team/clips@v1").root) == {"list.txt": b"old"}


def test_the_token_goes_to_the_hub_alone(fetch, server, publish, archive, files, contents, folder):
    with Server() as storage:
        storage.drop_after = 100_000
        place = publish("team/clips", {"a.zip": archive})
        server.put(f"{place}/a.zip", Reply(302, {"Location": storage.put("blob", archive)}))
        assert contents(fetch("hf://datasets/team/clips").root) == files
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer hf_secret"}
    assert "hf_secret" not in repr(storage.requests) + repr(contents(folder))
    assert storage.sent == len(archive)


def test_the_hubs_checksum_is_checked_and_finished_parts_are_kept(fetch, server, publish, folder, contents):
    place = publish("team/clips", REPO)
    server.put(f"{place}/train2/b.zip", [zipped({"b/2.txt": b"3"}), REPO["train2/b.zip"]])
    with pytest.raises(UserError, match=r"train2/b\.zip has sha256:.* but should have"):
        fetch("hf://datasets/team/clips")
    assert not (folder / "files").exists()
    assert REPO["train/a.zip"] not in contents(folder).values()
    server.requests.clear()
    assert contents(fetch("hf://datasets/team/clips").root)["train2/b/2.txt"] == b"2"
    assert [request.path for request in server.requests[2:]] == [f"{place}/train2/b.zip"]


def test_a_changed_pin_or_a_small_disk_is_seen_from_the_listing(fetch, server, publish, archive, free):
    publish("team/clips", {"a.zip": archive, "b.zip": archive})
    with pytest.raises(UserError, match=r"b\.zip is not the file.*--refetch"):
        fetch("hf://datasets/team/clips", pinned={"b.zip": "sha256:" + "0" * 64})
    free(800_000)
    with pytest.raises(UserError, match="The dataset needs at least 900"):
        fetch("hf://datasets/team/clips")
    assert all(request.path.startswith("api/datasets/team/clips") for request in server.requests)


def test_a_busy_hub_is_asked_again(fetch, server, publish):
    publish("team/clips", {"list.txt": b""})
    server.put("api/datasets/team/clips", [Reply(503), server.files["api/datasets/team/clips"]])
    assert list(fetch("hf://datasets/team/clips").checksums) == ["list.txt"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("hf://datasets/team/absent", "404 .*hf auth login"),
        ("hf://datasets/team/gated", "403 .*accept its terms"),
        ("hf://datasets/team/clips/absent", "no files at"),
        ("hf://datasets/team/odd", "outside its folder"),
        ("hf://datasets/team/walled", "answers with a page"),
        ("hf://team/clips", "is a model, not a dataset"),
        ("hf://datasets/team", "Write hf://datasets/OWNER/NAME"),
    ],
)
def test_mistakes_are_explained(fetch, server, publish, source, message):
    publish("team/clips", REPO)
    server.put("api/datasets/team/walled", b"<html>Log in</html>")
    publish("team/odd", {"../escaped.txt": b""})
    server.put(publish("team/gated", {"list.txt": b""}) + "/list.txt", Reply(403))
    with pytest.raises(UserError, match=message):
        fetch(source)
