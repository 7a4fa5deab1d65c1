"""Input at a limit is read, and input past it refused, under caps on memory and processor time."""

import subprocess
import sys
import zipfile

import pytest

from pipelines.workspace import params_file
from tracking.datasets import layouts, tracks
from tracking.datasets.labelfile import MAX_BYTES, MAX_ROWS
from tracking.errors import UserError
from tracking.scoring import zips

CAPPED = """
import resource, sys
from pathlib import Path
from pipelines.workspace import Workspace, params_file
from tracking.datasets import boxfile, cvatfile, labelfile, motfile, vot
from tracking.errors import UserError
from tracking.scoring import zips
READERS = {
    "boxes": boxfile.read,
    "mot": motfile.read,
    "vot": vot._regions,
    "names": labelfile.names,
    "flags": lambda file: labelfile.flags(file, labelfile.MAX_ROWS),
    "cvat": lambda file: cvatfile.Export.read(file).shapes,
    "zip": zips.read,
    "params": lambda file: params_file.read(Workspace(file.parent)).trackers,
}
gigabytes, seconds = map(int, sys.argv[3:])
resource.setrlimit(resource.RLIMIT_DATA, (gigabytes << 30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
try:
    print("read", len(READERS[sys.argv[1]](Path(sys.argv[2]))))
except UserError as error:
    print(error)
"""

WHOLE = f"read {MAX_ROWS}"
WIDE = b"1," * 4999 + b"1\n"
TASK = b"<annotations><meta><task><size>9</size></task></meta>"
BOX = b'<box frame="%d" outside="0" occluded="0" keyframe="1" xtl="100.2" ytl="200.2" xbr="300" ybr="400"/>'
TRACK = b"<track>%b</track>" % b"\n".join(BOX % frame for frame in range(9))
TRACKS = (MAX_BYTES - 99) // len(TRACK)
DATASET = b"datasets:\n a:\n  source: b\n  layout: clips\n  role: train\n  exclude:\n"
EXCLUSION = b"  - {sequence: night-07, reason: drifts}\n"

CASES = {
    "boxes at the limit": ("boxes", b"", b"100,200,30,40\n", MAX_ROWS, b"", WHOLE),
    "boxes from a spreadsheet": ("boxes", b"", b"100,5;200;30;40\r\n", MAX_ROWS, b"", WHOLE),
    "too many rows": ("boxes", b"", b"1,2,3,4\n", MAX_BYTES // 8, b"", "past the limit"),
    "rows parted by form feeds": ("boxes", b"", b"12\f", MAX_BYTES // 3, b"", "past the limit"),
    "one long row": ("boxes", b"", b",", MAX_BYTES, b"", "characters"),
    "wide rows": ("boxes", b"", WIDE, MAX_BYTES // len(WIDE), b"", "expected the four"),
    "too many bytes": ("boxes", b"", b"0", MAX_BYTES + 1, b"", "too large"),
    "mot at the limit": ("mot", b"", b"1,2,100,200,30,40,1,1,0.5\n", MAX_ROWS, b"", WHOLE),
    "mot from a spreadsheet": ("mot", b"", b"1;2;100;200;30;40;1;1;0,5\r\n", MAX_ROWS, b"", WHOLE),
    "vot at the limit": ("vot", b"", b"10.5,10.5,20.5,10.5,20.5,20.5,10.5,20.5\n", MAX_ROWS, b"", WHOLE),
    "too many names": ("names", b"", b"ab\n", MAX_BYTES // 3, b"", "past the limit"),
    "too many flags": ("flags", b"", b"10,", MAX_BYTES // 3, b"", "flags for"),
    "cvat at the limit": ("cvat", TASK, TRACK, TRACKS, b"</annotations>", f"read {TRACKS}"),
    "too many elements": ("cvat", TASK, b"<a/>", MAX_BYTES // 5, b"</annotations>", "elements"),
    "deep elements": ("cvat", TASK, b"<a>", MAX_BYTES // 4, b"", "elements"),
    "settings at the limit": ("params", DATASET, EXCLUSION, params_file.MAX_BYTES // 41 - 9, b"", "read 2"),
    "too many settings": ("params", b"", b"#", params_file.MAX_BYTES + 1, b"", "too large"),
}
TIGHT = ("boxes at the limit", "too many rows", "one long row", "too many bytes")
SLOW = (
    "boxes from a spreadsheet",
    "mot from a spreadsheet",
    "vot at the limit",
    "cvat at the limit",
    "settings at the limit",
)


def capped(reader, file, tightly=False):
    caps = ("1", "15") if tightly else ("2", "40")
    try:
        return subprocess.check_output([sys.executable, "-c", CAPPED, reader, file, *caps], text=True)
    finally:
        file.unlink()


@pytest.mark.parametrize("case", [pytest.param(c, marks=[pytest.mark.slow] * (c in SLOW)) for c in CASES])
def test_a_file(case, tmp_path):
    reader, start, piece, times, end, told = CASES[case]
    (file := tmp_path / "params.yaml").write_bytes(start + piece * times + end)
    assert told in capped(reader, file, case in TIGHT)


@pytest.mark.parametrize(("more", "told"), [(0, "read 16"), (1, "unpacks to over")])
def test_a_zip_of_results(more, told, tmp_path):
    with zipfile.ZipFile(file := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(16):
            archive.writestr(f"{number}.txt", bytes(zips.MAX_BYTES // 16 + more))
    assert told in capped("zip", file)


def test_too_many_tracks_in_a_long_video_are_refused(tmp_path):
    (frames := tmp_path / "img1").mkdir()
    for number in range(1, 1001):
        (frames / f"{number:06}.jpg").touch()
    ids = range(tracks.MAX_TRACK_FRAMES // 1000 + 1)
    (tmp_path / "gt.txt").write_text("".join(f"1,{id},5,5,9,9\n2,{id},5,5,9,9\n" for id in ids))
    with pytest.raises(UserError, match="100,001 tracks in 1,000 frames"):
        layouts.read(tmp_path, "mot")
