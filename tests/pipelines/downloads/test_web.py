import hashlib
import logging
import subprocess
import sys
import time
import traceback
from email.utils import formatdate

import pytest

from pipelines.downloads import retries, web
from tests.pipelines.downloads.http_server import Reply, Server, tarred, zipped
from tracking.errors import UserError


class Stopped(Exception):
    pass


def pin(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def test_a_download_is_unpacked_pinned_deleted_and_not_repeated(
    fetch, server, folder, archive, files, contents
):
    url, steps = server.put("my clips.zip", archive).replace(" ", "%20"), []
    first = fetch(url, advance=lambda *step: steps.append(step))
    assert contents(first.root) == files
    assert first.checksums == {"my clips.zip": pin(archive)}
    assert steps[-1] == (len(archive), len(archive))
    assert archive not in contents(folder).values()
    assert fetch(url, pinned=first.checksums) == first
    assert len(server.requests) == 1


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_dropped_connections_cost_no_byte_twice(fetch, server, archive, files, contents, validator):
    server.drop_after, server.validator = 20_000, validator
    assert contents(fetch(server.put("a.zip", archive)).root) == files
    assert len(server.requests) > 2 * retries.ATTEMPTS
    assert server.sent == len(archive)


@pytest.mark.parametrize("quirk", [{"ranges": False}, {"validator": None}, {"compresses": True}])
def test_a_server_that_cannot_resume_is_given_up_on_and_later_read_whole(fetch, server, archive, quirk):
    vars(server).update(quirk, drop_after=20_000)
    url = server.put("a.zip", archive)
    with pytest.raises(UserError, match=r"a\.zip in 7 attempts.*try again"):
        fetch(url)
    assert len(server.requests) == retries.ATTEMPTS
    server.drop_after = None
    assert fetch(url).checksums == {"a.zip": pin(archive)}


@pytest.mark.parametrize("if_range", [True, False])
@pytest.mark.parametrize("size", [100, 250_000])
def test_a_file_that_changes_midway_is_not_spliced(fetch, server, archive, contents, if_range, size):
    server.drop_after, server.if_range = 200_000, if_range
    newer = {"new.bin": b"n" * size}
    assert contents(fetch(server.put("a.zip", [archive, zipped(newer)])).root) == newer


def test_a_body_without_a_length_is_read_and_refused_if_cut_off(fetch, server, archive, files, contents):
    server.lengths, server.drop_after = False, 20_000
    url = server.put("a.zip", archive)
    with pytest.raises(UserError, match=r"a\.zip is damaged or cut off"):
        fetch(url)
    server.drop_after = None
    assert contents(fetch(url).root) == files


def test_the_gzip_of_a_tar_is_not_taken_for_an_encoding(fetch, server, files):
    server.headers, server.drop_after = {"Content-Encoding": "gzip"}, 100_000
    content = tarred(files, "gz")
    assert fetch(server.put("a.tar.gz", content)).checksums == {"a.tar.gz": pin(content)}


def test_a_huge_file_of_known_size_comes_in_ranges(fetch, server, publish, archive, monkeypatch):
    monkeypatch.setattr(web, "LONGEST_RANGE", 30_000)
    publish("team/clips", {"a.zip": archive})
    assert fetch("hf://datasets/team/clips").checksums == {"a.zip": pin(archive)}
    assert max(request.sent for request in server.requests) == 30_000


def test_a_silent_server_times_out_and_is_resumed(fetch, server, archive, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 0.5)
    server.drop_after, server.stalls = 200_000, True
    assert fetch(server.put("a.zip", archive)).checksums == {"a.zip": pin(archive)}
    assert server.requests[-1].headers["range"] == "bytes=200000-"


def test_a_killed_process_resumes(fetch, server, folder, archive, files, contents):
    server.drop_after, server.stalls = 200_000, True
    url = server.put("a.zip", archive)
    script = (
        "import sys, pathlib; from pipelines.downloads.fetching import fetch;"
        "fetch(sys.argv[1], pathlib.Path(sys.argv[2]), split=None, checksum=None, pinned={},"
        " advance=print, check=lambda: None)"
    )
    with subprocess.Popen([sys.executable, "-c", script, url, folder]) as process:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not any(
            f.stat().st_size > 1000 for f in folder.glob("*/*/growing")
        ):
            time.sleep(0.02)
        process.kill()
    server.drop_after = None
    assert contents(fetch(url).root) == files
    assert server.requests[-1].sent < len(archive) - 1000


def test_a_stop_while_unpacking_leaves_no_tree_and_keeps_the_download(
    fetch, server, folder, archive, files, contents
):
    def check():
        if any(folder.rglob("video.bin")):
            raise Stopped

    url = server.put("a.zip", archive)
    with pytest.raises(Stopped):
        fetch(url, check=check)
    assert not (folder / "files").exists()
    fetched = fetch(url)
    assert (fetched.root, contents(fetched.root), len(server.requests)) == (folder / "files", files, 1)


def test_waits_double_and_heed_retry_after(fetch, server, archive, monkeypatch):
    waits = []
    monkeypatch.setattr(retries, "FIRST_WAIT", 1)
    monkeypatch.setattr(retries, "_wait", lambda seconds, _: waits.append(seconds))
    asked = ["30", formatdate(time.time() + 100, usegmt=True), "86400", "soon"]
    replies = [Reply(500), Reply(503), *(Reply(429, {"Retry-After": wait}) for wait in asked)]
    fetch(server.put("a.zip", [*replies, archive]))
    assert waits == [1, 2, 30, pytest.approx(100, abs=10), retries.LONGEST_WAIT, 32]


def test_the_hubs_rate_limit_is_waited_out(fetch, server, archive, monkeypatch):
    waits = []
    monkeypatch.setattr(retries, "_wait", lambda seconds, _: waits.append(seconds))
    fetch(server.put("a.zip", [Reply(429, {"RateLimit": '"resolvers";r=0;t=280'}), archive]))
    assert waits == [280]


def test_a_proxy_of_an_unknown_kind_is_named(fetch, server, archive, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:9")
    monkeypatch.setattr(web, "_client", web._client.__wrapped__)
    with pytest.raises(UserError, match="socks5://"):
        fetch(server.put("a.zip", archive))


def test_a_stop_ends_a_long_wait(fetch, server):
    def check():
        if server.requests:
            raise Stopped

    start = time.monotonic()
    with pytest.raises(Stopped):
        fetch(server.put("a.zip", Reply(503, {"Retry-After": 60})), check=check)
    assert time.monotonic() - start < 30


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "credentials"), (403, "expired"), (404, "Check the address")]
)
def test_a_refusal_is_final(fetch, server, status, remedy):
    with pytest.raises(UserError, match=rf"{status} .*/a\.zip.*{remedy}"):
        fetch(server.put("a.zip", Reply(status)))
    assert len(server.requests) == 1


def test_redirects_are_followed_with_the_range_but_not_for_ever(fetch, server, archive):
    with pytest.raises(UserError, match="redirects without end"):
        fetch(server.put("a.zip", Reply(302, {"Location": "/a.zip"})))
    with Server() as mirror:
        mirror.drop_after = 100_000
        url = server.put("a.zip", Reply(302, {"Location": mirror.put("blob", archive)}))
        assert fetch(url).checksums == {"a.zip": pin(archive)}
        assert mirror.sent == len(archive)


def test_a_login_page_is_named_as_such_and_not_kept(fetch, server, archive):
    url = server.put("a.zip", [b"\n<!DOCTYPE HTML>\n<title>Sign in</title>", archive])
    with pytest.raises(UserError, match=r"a\.zip is a web page.*browser"):
        fetch(url, checksum=pin(archive))
    assert fetch(url).checksums == {"a.zip": pin(archive)}


@pytest.mark.parametrize("form", ["md5:{md5}", "{md5}", "SHA256:{sha256}", "{sha256}"])
def test_the_users_checksum_is_checked(fetch, server, archive, form):
    checksum = form.format(**{name: hashlib.new(name, archive).hexdigest() for name in ("md5", "sha256")})
    url = server.put("a.zip", [zipped({"other": b""}), archive])
    with pytest.raises(UserError, match=r"a\.zip has .*, but should have"):
        fetch(url, checksum=checksum)
    assert fetch(url, checksum=checksum).checksums == {"a.zip": pin(archive)}


@pytest.mark.parametrize("text", ["abc", "md5:" + "0" * 64, "sha256:" + "g" * 64])
def test_a_malformed_checksum_is_refused_before_any_download(fetch, server, archive, text):
    with pytest.raises(UserError, match="is not a checksum"):
        fetch(server.put("a.zip", archive), checksum=text)
    assert not server.requests


def test_a_file_that_differs_from_its_pin_is_refused(fetch, server, folder, archive):
    with pytest.raises(UserError, match=r"a\.zip is not the file.*--refetch"):
        fetch(server.put("a.zip", archive), pinned={"a.zip": pin(b"earlier")})
    assert not (folder / "files").exists()


def test_a_colleagues_newer_pin_replaces_the_tree(fetch, server, archive, contents):
    newer = zipped({"new.txt": b"new"})
    url = server.put("a.zip", [archive, newer])
    fetch(url)
    assert contents(fetch(url, pinned={"a.zip": pin(newer)}).root) == {"new.txt": b"new"}


def test_another_address_with_the_same_file_name_is_another_file(fetch, server, archive, contents):
    fetch(server.put("v1/a.zip", archive))
    assert contents(fetch(server.put("v2/a.zip", zipped({"new.txt": b""}))).root) == {"new.txt": b""}


def test_a_deleted_tree_is_fetched_again(fetch, server, folder, archive, files, contents):
    url = server.put("a.zip", archive)
    fetch(url).root.rename(folder.parent / "elsewhere")
    assert contents(fetch(url).root) == files


def test_the_disk_is_checked_before_a_byte_is_kept(fetch, server, folder, archive, contents, free):
    free(len(archive) + 1000)
    with pytest.raises(UserError, match=r"Downloading a\.zip needs at least 600\.\d kB.*Free some space"):
        fetch(server.put("a.zip", archive))
    assert sum(map(len, contents(folder).values())) < 1000


@pytest.mark.parametrize("status", [403, 500])
def test_secrets_are_sent_but_never_shown_or_kept(fetch, server, folder, archive, contents, caplog, status):
    caplog.set_level(logging.INFO)
    secret = "hunter" + "2"
    url = server.put("a.zip", Reply(status)).replace("://", f"://me:{secret}@") + f"?signature={secret}"
    with pytest.raises(UserError) as refusal:
        fetch(url)
    server.put("a.zip", archive)
    assert list(fetch(url).checksums) == ["a.zip"]
    assert server.requests[-1].headers["authorization"].startswith("Basic ")
    assert secret not in "".join(traceback.format_exception(refusal.value)) + caplog.text + repr(
        contents(folder)
    )
