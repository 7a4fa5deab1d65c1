from fractions import Fraction

import av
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


def write_numbered(path, codec, options):
    """Each of 60 frames shows its number in binary, over a moving texture that makes B-frames pay."""
    texture = np.random.default_rng(0).integers(255, size=(96, 250, 3), dtype=np.uint8)
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, options, width=128, height=96, bit_rate=1_000_000)
        for number in range(60):
            picture = texture[:, 2 * number :][:, :128].copy()
            picture[:16] = 255 * (number >> np.arange(128) // 16 & 1)[:, None]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())


def numbers(path):
    return ((frames(path)[:, 8, 8::16, 0] > 128) @ (1 << np.arange(8))).tolist()


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [(suffix, "libx264") for suffix in sorted(video.SUFFIXES - {".webm"})]
    + [(suffix, "mpeg2video") for suffix in (".avi", ".mkv", ".mov", ".mpg", ".mts")]
    + [(".avi", "mpeg4"), (".mp4", "libx265")],
)
def test_each_container_gives_every_frame_once_despite_b_frames(suffix, codec, tmp_path):
    write_numbered(path := tmp_path / f"numbered{suffix}", codec, {"g": "12", "bf": "2"})
    assert numbers(path) == list(range(60))


@pytest.mark.parametrize("suffix", [".avi", ".mkv", ".mp4", ".mts"])
@pytest.mark.parametrize("from_zero", [False, True])
def test_a_video_cut_without_encoding_starts_where_a_player_starts_it(suffix, from_zero, tmp_path):
    options = {"g": "12", "bf": "2", "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}
    write_numbered(whole := tmp_path / f"whole{suffix}", "libx264", options)
    with av.open(whole) as source, av.open(cut := tmp_path / f"cut{suffix}", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        packets = packets[[at for at, one in enumerate(packets) if one.is_keyframe][2] :]
        shift = from_zero * (packets[0].dts if suffix == ".avi" else packets[0].pts)
        for packet in packets:
            packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
            copy.mux(packet)
    assert numbers(cut) == list(range(24, 60))


def test_a_video_whose_size_changes_keeps_its_first(tmp_path):
    with av.open(path := tmp_path / "two sizes.mts", "w") as container:
        stream = container.add_stream("libx264", 25, width=64, height=48)
        for part, (width, height) in enumerate([(64, 48), (128, 96)]):
            codec = av.CodecContext.create("libx264", "w")
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            codec.time_base, codec.max_b_frames = Fraction(1, 25), 0
            for number in range(10 * part, 10 * part + 11):
                picture = av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8))
                picture.pts = number
                for packet in codec.encode(picture if number < 10 * part + 10 else None):
                    packet.stream = stream
                    container.mux(packet)
    assert frames(path).shape == (20, 48, 64, 3)
