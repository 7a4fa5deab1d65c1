import numpy as np
import pytest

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
