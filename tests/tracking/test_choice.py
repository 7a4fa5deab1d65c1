import numpy as np
import pytest

from tracking.gfetrack.config import Settings
from tracking.gfetrack.tracker import create

FRAME, BOX = np.zeros((400, 400, 3), np.uint8), (184, 184, 32, 32)  # The search crop is at the frame's scale.


def choose(cells, **inference):
    """The estimate, when each cell has its own (score, side) or else (0.01, 32)."""
    response, boxes = np.full((16, 16), 0.01), np.zeros((16, 16, 4))
    for row, column in np.ndindex(16, 16):
        response[row, column], side = cells.get((row, column), (0.01, 32))
        boxes[row, column] = (8 * column + 4 - side / 2, 8 * row + 4 - side / 2, side, side)
    tracker = create(
        Settings.parse({"inference": inference}, "test"), lambda *_: (response[None], boxes[None])
    )
    tracker.init(FRAME, BOX)
    return tracker.update(FRAME)


def test_a_change_of_size_is_penalised_and_no_change_is_not():
    cells = {(2, 2): (0.9, 64), (12, 12): (0.8, 32)}
    assert choose(cells, window=0, penalty_k=0.2).score == 0.8
    side = 32 + 0.5 * 0.9 * np.exp(-0.1) * 32
    assert choose(cells, window=0, penalty_k=0.1, size_rate=0.5).box[2:] == pytest.approx((side, side))
    assert choose(cells, window=0, penalty_k=0, size_rate=None).box == pytest.approx((124, 124, 64, 64))


def test_a_full_window_picks_a_middle_cell():
    assert choose({(2, 2): (1, 32)}, window=1, lost_below=0).box == pytest.approx(BOX, abs=4)


def test_a_lost_target_keeps_its_box():
    assert choose({}) == (BOX, 0.01, True)
