import hashlib
import io
import os
import stat
import subprocess
import tarfile
import zipfile

import pytest

from pipelines.downloads import tree, unpacking
from tests.pipelines.downloads.http_server import TIME, tarred, zipped
from tracking.errors import UserError

PACKERS = {
    "zip": lambda files: zipped(files, zipfile.ZIP_DEFLATED),
    "ZIP": lambda files: zipped(files, zipfile.ZIP_ZSTANDARD),
    "tar": tarred,
    "tgz": lambda files: tarred(files, "gz"),
    "tar.xz": lambda files: tarred(files, "xz"),
    "TAR.BZ2": lambda files: tarred(files, "bz2"),
}


@pytest.fixture
def save(tmp_path):
    """Puts a file in the user's folder, with a time of its own."""
    times = iter(range(TIME, TIME + 1000))

    def write(name, content):
        file = tmp_path / "mine" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        os.utime(file, (next(times),) * 2)
        return file

    return write


@pytest.fixture
def mine(tmp_path):
    return f"archives:{tmp_path / 'mine'}"


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_local_archive_is_unpacked_with_its_times_and_left_alone(fetch, save, files, contents, suffix):
    file = save(f"a.{suffix}", content := PACKERS[suffix](files))
    fetched = fetch(file, pinned={file.name: "sha256:" + "0" * 64})
    assert (contents(fetched.root), fetched.checksums) == (files, {})
    assert int((fetched.root / "clip/boxes.txt").stat().st_mtime) == TIME
    assert file.read_bytes() == content


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("damage", ["cut", "changed"])
def test_a_damaged_archive_is_refused_by_name(fetch, save, folder, files, suffix, damage):
    content = bytearray(PACKERS[suffix](files))
    second_header = 512 + 586 * 512  # In a plain tar, only the headers have checksums.
    at = second_header if suffix == "tar" else len(content) // 2
    content[at:] = b"" if damage == "cut" else bytes([content[at] ^ 1]) + content[at + 1 :]
    file = save(f"a.{suffix}", content)
    with pytest.raises(UserError, match=f"a.{suffix} is damaged or cut off"):
        fetch(file)
    assert file.exists() and not any(folder.rglob("video.bin"))


def test_a_changed_archive_changes_the_times_of_changed_members_only(fetch, save, contents):
    def times(root):
        return {name: (root / name).stat().st_mtime_ns for name in ("same", "edited")}

    before = times(fetch(save("a.zip", zipped({"same": b"1", "edited": b"2", "gone": b"3"}))).root)
    root = fetch(save("a.zip", zipped(newer := {"same": b"1", "edited": b"4"}))).root
    assert contents(root) == newer
    assert [times(root)[name] == before[name] for name in before] == [True, False]


def test_an_unchanged_archive_is_not_read_again(fetch, save, archive):
    file = save("a.zip", archive)
    first, status = fetch(file), file.stat()
    file.write_bytes(bytes(len(archive)))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fetch(file) == first


def test_a_local_archive_is_held_to_the_users_checksum(fetch, save, archive, files, contents):
    file = save("a.zip", archive)
    with pytest.raises(UserError, match="should have md5:000"):
        fetch(file, checksum="0" * 32)
    assert contents(fetch(file, checksum=hashlib.md5(archive).hexdigest()).root) == files


def test_wrong_local_sources_are_refused(fetch, save, mine, tmp_path):
    save("notes.txt", b"")
    with pytest.raises(UserError, match="no archives in"):
        fetch(mine)
    with pytest.raises(UserError, match="no archive at"):
        fetch(tmp_path / "absent.zip")
    with pytest.raises(UserError, match="not a zip or tar"):
        fetch(save("a.zip", b"Rar!"))
    with pytest.raises(UserError, match="a checksum fits one"):
        fetch(mine, checksum="0" * 32)


def test_a_zip_with_a_password_is_named_as_such(fetch, save):
    content = bytearray(zipped({"a": b"1"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(UserError, match="has a password"):
        fetch(save("a.zip", content))


def test_zips_from_windows_and_macos_unpack_cleanly(fetch, save, contents):
    file = save("a.zip", zipped({"clip\\": b"", "clip\\a.txt": b"1", "__MACOSX/clip/._a.txt": b"2"}))
    assert contents(fetch(file).root) == {"clip/a.txt": b"1"}


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "{tmp}/escaped"])
def test_no_member_leaves_the_folder(fetch, save, tmp_path, pack, name):
    with pytest.raises(UserError, match="would write outside its folder"):
        fetch(save("a.zip", pack({name.format(tmp=tmp_path): b"1"})))
    assert not any(tmp_path.rglob("*escaped"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("target", ["{mine}", "{mine}/private", "../../../../mine/private"])
def test_no_link_leads_out_of_the_folder(fetch, save, contents, kind, target):
    mine = save("private", b"kept").parent
    link = {"type": kind, "linkname": target.format(mine=mine)}
    with pytest.raises(UserError, match="has a link, 'link'"):
        fetch(file := save("a.tar", tarred({"link": link, "link/private": b"overwritten"})))
    assert contents(mine) == {"private": b"kept", "a.tar": file.read_bytes()}


def test_links_to_the_archives_own_files_become_files(fetch, save, contents):
    links = {
        "b/second": {"type": tarfile.SYMTYPE, "linkname": "soft"},
        "b/soft": {"type": tarfile.SYMTYPE, "linkname": "../a/file"},
        "b/hard": {"type": tarfile.LNKTYPE, "linkname": "a/file"},
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        (link := zipfile.ZipInfo("c/soft")).external_attr = stat.S_IFLNK << 16
        archive.writestr(link, "file")
        archive.writestr("c/file", "1")
    save("a.tar", tarred(links | {"a/file": b"1"}))
    root = fetch(f"archives:{save('b.zip', data.getvalue()).parent}").root
    assert contents(root) == dict.fromkeys(
        ["a/file", "b/second", "b/soft", "b/hard", "c/file", "c/soft"], b"1"
    )
    assert not any(path.is_symlink() for path in root.rglob("*"))


def test_a_file_that_tar_was_given_twice_is_unpacked(fetch, save, contents):
    folder = save("clip/a", b"1").parent.parent
    subprocess.run(["tar", "cf", "a.tar", "clip", "clip/a"], cwd=folder, check=True)
    assert contents(fetch(folder / "a.tar").root) == {"clip/a": b"1"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zips_names_keep_their_accents_without_its_unicode_flag(fetch, save, contents, encoding):
    name = "café.txt".encode(encoding)
    content = zipped({"?" * len(name): b"1"}).replace(b"?" * len(name), name)
    assert contents(fetch(save("a.zip", content)).root) == {"café.txt": b"1"}


@pytest.mark.parametrize("kind", [tarfile.CHRTYPE, tarfile.BLKTYPE, tarfile.FIFOTYPE])
def test_devices_are_refused(fetch, save, kind):
    with pytest.raises(UserError, match="a device or a pipe, 'odd'"):
        fetch(save("a.tar", tarred({"odd": {"type": kind}})))


@pytest.mark.parametrize("suffix", ["zip", "tgz"])
@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_BYTES", 10**5), ("ALWAYS_ALLOWED", 0), ("MOST_MEMBERS", 1)]
)
def test_an_archive_stays_within_the_limits(fetch, save, monkeypatch, suffix, limit, value):
    monkeypatch.setattr(unpacking, limit, value)
    with pytest.raises(UserError, match=r"more than .* limit\. If you trust it"):
        fetch(save(f"a.{suffix}", PACKERS[suffix]({"a": b"1", "zeros": bytes(10**6)})))


@pytest.mark.parametrize("suffix", ["zip", "tgz"])
def test_the_disk_is_checked_against_the_unpacked_size(fetch, save, free, suffix):
    free(500_000)
    with pytest.raises(UserError, match=rf"Unpacking a\.{suffix} needs at least 1\.0 MB"):
        fetch(save(f"a.{suffix}", PACKERS[suffix]({"zeros": bytes(10**6)})))


def test_a_folder_of_archives_is_followed_as_it_changes(fetch, save, mine, contents):
    first = save("a.zip", zipped({"clips/a": b"1"}))
    save("notes/list.txt", b"a")
    root = fetch(mine).root
    (root / "clips/a").write_bytes(b"not unpacked again")
    save("b.tar", tarred({"clips/b": b"2"}))
    assert contents(fetch(mine).root) == {
        "clips/a": b"not unpacked again",
        "clips/b": b"2",
        "notes/list.txt": b"a",
    }
    first.unlink()
    assert contents(fetch(mine).root) == {"clips/b": b"2", "notes/list.txt": b"a"}


def test_archives_never_overwrite_each_other(fetch, save, mine, contents):
    save("a.zip", zipped({"README": b"same", "gt/gt.txt": b"1"}))
    second = save("b.zip", zipped({"README": b"same", "b.txt": b"", "gt/gt.txt": b"2"}))
    with pytest.raises(UserError, match=r"b\.zip and another .* gt/gt\.txt\. Put each archive in a folder"):
        fetch(mine)
    second.unlink()
    assert contents(fetch(mine).root) == {"README": b"same", "gt/gt.txt": b"1"}


def test_a_part_that_was_half_moved_in_is_finished(
    fetch, save, files, archive, contents, folder, monkeypatch
):
    def die(source, target, name):
        merge(source, target, name)
        if target.name == "unfinished":
            (target / "clip/boxes.txt").unlink()
            raise KeyboardInterrupt

    merge, file = tree._merge, save("a.zip", archive)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tree, "_merge", die)
        fetch(file)
    with (folder / "receipts.jsonl").open("a") as log:
        log.write('\n{"name": "a.z')
    assert contents(fetch(file).root) == files


def test_a_zip_that_lacks_its_middle_is_refused_by_name(fetch, save, archive):
    with pytest.raises(UserError, match="is damaged or cut off"):
        fetch(save("a.zip", archive[:1000] + archive[2000:]))


GOT10K = {
    "train_data/GOT-10k_Train_split_01.zip": zipped({"GOT-10k_Train_000001/1.jpg": b""}),
    "train_data/GOT-10k_Train_split_02.zip": zipped({"GOT-10k_Train_000002/1.jpg": b""}),
    "train_data/list.txt": b"GOT-10k_Train_000001\nGOT-10k_Train_000002",
    "val_data.zip": zipped({"val/list.txt": b"GOT-10k_Val_000001", "val/GOT-10k_Val_000001/1.jpg": b""}),
    "test_data.zip": zipped({"list.txt": b"GOT-10k_Test_000001", "GOT-10k_Test_000001/1.jpg": b""}),
}


@pytest.mark.parametrize(
    "downloaded",
    [
        GOT10K,
        {name.removeprefix("train_data/"): content for name, content in GOT10K.items()},
        {"full_data.zip": zipped({f"full_data/{name}": content for name, content in GOT10K.items()})},
    ],
    ids=["as published", "flat", "nested"],
)
def test_got10k_keeps_each_list_beside_its_videos(fetch, save, mine, downloaded):
    for name, content in downloaded.items():
        save(name, content)
    root = fetch(mine).root
    listed = [file.parent / name for file in root.rglob("list.txt") for name in file.read_text().split()]
    assert [(video / "1.jpg").exists() for video in listed] == [True] * 4
    assert not any(root.rglob("*.zip"))


def test_trackingnets_chunks_get_their_folders_and_keep_their_clips_zipped(fetch, save, mine, contents):
    chunk = {"anno/a_0.txt": b"", "zips/a_0.zip": zipped({"0.jpg": b""})}
    train, test = ({f"{top}/{name}": data for name, data in chunk.items()} for top in ("TRAIN_0", "TEST"))
    save("TRAIN_0.zip", zipped(chunk))
    save("TEST.zip", zipped(test))
    assert contents(fetch(mine).root) == train | test
