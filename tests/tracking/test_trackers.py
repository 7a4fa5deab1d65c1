"""What every registered tracker promises."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import tracking
from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.trackers import TRACKERS

FRAME = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)


@pytest.fixture(scope="module", params=TRACKERS)
def tracker(request, untrained):
    return tracking.load(untrained[request.param], "cpu")


def test_init_forgets_the_last_target(tracker, clips):
    def track(sequence):
        first, *rest = sequence.frames()
        tracker.init(first, sequence.boxes[0])
        return [tracker.update(frame) for frame in rest[:22]]

    one, other, _ = layouts.read(clips, "clips")
    before = track(one)
    assert track(other) != before
    assert track(one) == before


@pytest.mark.parametrize("box", [(10, 10, 1, 1), (-20, -20, 30, 30), (0, 0, 80, 60), (70, 5, 500, 2)])
def test_awkward_boxes_give_a_box_in_the_frame(tracker, box):
    tracker.init(FRAME[..., ::-1], box)
    (x, y, w, h), score, lost = tracker.update(FRAME[..., ::-1])
    assert 0 <= x + w / 2 <= 80 and 0 <= y + h / 2 <= 60 and w > 0 and h > 0
    assert 0 <= score <= 1 and isinstance(lost, bool)


@pytest.mark.parametrize(
    ("frame", "box", "cause"),
    [
        (FRAME, (1, 2, 0, 4), "above 0"),
        (FRAME, (1, 2, 3), "x, y, w, h"),
        (FRAME, (500, 2, 3, 4), "outside the 80x60"),
        (FRAME[..., 0], (1, 2, 3, 4), "RGB"),
        (FRAME / 255, (1, 2, 3, 4), "uint8"),
        (None, (1, 2, 3, 4), "NumPy"),
    ],
)
def test_bad_input_is_named(tracker, frame, box, cause):
    with pytest.raises(UserError, match=cause):
        tracker.init(frame, box)
    with pytest.raises(UserError, match="init"):
        tracker.update(FRAME)


def test_a_damaged_or_newer_bundle_is_refused(untrained, tmp_path):
    folder = shutil.copytree(untrained["gfetrack"], tmp_path / "bundle")
    (folder / "tracker.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="damaged"):
        tracking.load(folder)
    (folder / "config.json").write_text(json.dumps({"format": 99, "tracker": "gfetrack"}))
    with pytest.raises(UserError, match="Upgrade"):
        tracking.load(folder)


def test_importing_the_library_needs_no_pytorch():
    check = "import sys, tracking, tracking.scoring.benchmark; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
