import numpy as np
import pytest

from tracking.errors import UserError
from tracking.media import video
from tracking.media.footage import Footage


def frames(path):
    with Footage.at(path).open() as stream:
        return np.array(list(stream.frames), dtype=int)


@pytest.mark.parametrize(
    "name", ["av1.mp4", "mpeg4.avi", "phone-rotated.mov", "variable-rate.mp4", "vp8.webm"]
)
def test_awkward_videos_are_read_as_a_player_shows_them(samples, name):
    plain, other = frames(samples / "awkward" / "plain.mp4"), frames(samples / "awkward" / name)
    assert other.shape == plain.shape == (60, *plain.shape[1:])
    assert np.abs(other - plain).mean(axis=(1, 2, 3)).max() < 8


def test_a_cut_off_video_is_refused_by_name(samples):
    with pytest.raises(UserError, match=r"cut-short\.mp4.*cut off"):
        frames(samples / "awkward" / "cut-short.mp4")


def test_reading_goes_on_after_a_bad_file(tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    with pytest.raises(UserError, match=r"bad\.mp4.*not a video"):
        frames(tmp_path / "bad.mp4")
    with video.write(tmp_path / "odd size.mp4", 29.97) as append:
        for level in (40, 120, 200):
            append(np.full((33, 47, 3), (level, 60, 90), np.uint8))
    expected = [(level, 60, 90) for level in (40, 120, 200)]
    np.testing.assert_allclose(frames(tmp_path / "odd size.mp4").mean(axis=(1, 2)), expected, atol=4)
