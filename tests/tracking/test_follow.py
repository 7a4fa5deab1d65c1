import csv
import threading

import av
import cv2
import pytest

from tracking import follow
from tracking.datasets import generated
from tracking.errors import UserError
from tracking.media import images, video
from tracking.media.footage import Footage


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return generated.write_frames(tmp_path_factory.mktemp("follow") / "frames", 9, seed=0).footage


def rows(bundle, footage, out, start=0, advance=lambda *_: None):
    follow.write_tracks(bundle, footage, [[99, 90, 40, 30]], out, out.with_suffix(".mp4"), advance, start)
    return list(csv.reader(out.read_text().splitlines()))[1:]


@pytest.mark.parametrize("as_video", [False, True])
def test_a_start_frame_equals_footage_that_begins_there(as_video, folder, exported, tmp_path):
    bundle, footage, out = exported["gfetrack"], folder, tmp_path / "out.csv"
    if as_video:
        with video.write(tmp_path / "in.mp4", 25) as append, folder.open() as stream:
            list(map(append, stream.frames))
        footage = Footage.at(tmp_path / "in.mp4")
    (tmp_path / "rest").mkdir()
    with footage.open() as stream:
        for index, frame in list(enumerate(stream.frames))[5:]:
            cv2.imwrite(tmp_path / "rest" / f"{index}.png", frame[..., ::-1])
    expected = [[str(int(row[0]) + 5), *row[1:]] for row in rows(bundle, Footage.at(tmp_path / "rest"), out)]
    progress = []
    assert rows(bundle, footage, out, 5, lambda *done: progress.append(done)) == expected
    assert progress == [(1, 4), (2, 4), (3, 4), (4, 4)]
    with av.open(out.with_suffix(".mp4")) as overlay:
        [stream] = overlay.streams
        assert (stream.frames, stream.codec_context.name, stream.codec_context.pix_fmt) == (
            4,
            "h264",
            "yuv420p",
        )
    with pytest.raises(UserError, match="from 0 to 8"):
        rows(bundle, footage, out, 9)


def test_one_frame_is_read_ahead_while_another_is_tracked(folder, exported, tmp_path, monkeypatch):
    decode, decoded, leads = images.decode, threading.Semaphore(0), []
    monkeypatch.setattr(images, "decode", lambda *given: (decode(*given), decoded.release())[0])

    def advance(done, total):
        if done == 1:
            leads.extend([decoded.acquire(timeout=30), decoded.acquire(timeout=30), decoded.acquire(False)])

    rows(exported["gfetrack"], folder, tmp_path / "out.csv", advance=advance)
    assert leads == [True, True, False]


def test_a_bad_frame_on_the_way_is_named_and_leaves_no_file(folder, exported, tmp_path):
    (bad := tmp_path / "bad.jpg").write_bytes(b"cut")
    with pytest.raises(UserError, match=r"bad\.jpg"):
        rows(exported["gfetrack"], Footage((*folder.files[:3], bad), False), tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [bad]
