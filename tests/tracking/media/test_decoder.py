import av
import numpy as np
import pytest
import torch  # noqa: F401 # Before decord.

from tracking.media import decoder


@pytest.mark.parametrize("name", ["plain.mp4", "phone-rotated.mov", "variable-rate.mp4"])
def test_the_decoder_for_large_frames_gives_what_the_usual_one_does(name, samples, monkeypatch):
    path = str(samples / "awkward" / name)
    header, *usual = decoder.answers(path)
    monkeypatch.setattr(decoder, "LARGE_PIXELS", 0)
    monkeypatch.delattr(decoder, "by_decord")
    its_header, *large = decoder.answers(path)
    assert its_header == header and len(large) == len(usual) == 60
    assert max(np.abs(a.astype(int) - b).mean() for a, b in zip(usual, large, strict=True)) < 2


def test_of_two_video_streams_the_one_that_players_show_is_counted(tmp_path):
    with av.open(path := str(tmp_path / "two.mkv"), "w") as container:
        streams = [container.add_stream("libx264", 25, width=64, height=48) for _ in range(2)]
        streams[1].disposition = av.stream.Disposition.default
        for stream, frames in zip(streams, (6, 12), strict=True):
            pictures = [av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), "uint8")) for _ in range(frames)]
            container.start_encoding()
            for picture in [*pictures, None]:
                container.mux(stream.encode(picture))
    header, *frames = decoder.answers(path)
    assert header["frames"] == len(frames) == 12
