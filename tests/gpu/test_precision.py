import numpy as np
import pytest

from benchmarks.untrained import write_untrained
from tracking import presets, trackers
from tracking.loading import open_bundle


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("name", trackers.TRACKERS)
def test_a_frame_in_bfloat16_is_near_the_one_in_float32(name, device, sequences, tmp_path):
    """Only a GPU chooses bfloat16, but a CPU can be made to."""
    folder = write_untrained(tmp_path, name, presets.settings("small", name))
    first, second, *_ = sequences[0].frames()

    def searched(bfloat16):
        (create, run), answers = open_bundle(folder, device), {}
        assert run.bfloat16 == (device == "cuda")
        run.bfloat16 = bfloat16

        def recording(method, *arrays):
            answers[method] = run(method, *arrays)
            return answers[method]

        (tracker := create(recording)).init(first, sequences[0].boxes[0])
        tracker.update(second)
        return answers["tracker.locate"]

    for rounded, exact in zip(searched(True), searched(False), strict=True):
        assert rounded.dtype == np.float32
        assert 0 < np.linalg.norm(rounded - exact) < 0.02 * np.linalg.norm(exact)
