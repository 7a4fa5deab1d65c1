"""With a network that looks for a red square, and is too sure of itself for the default threshold."""

import cv2
import numpy as np
import pytest

from tracking.datasets.sequence import Flag, Sequence
from tracking.export import lost
from tracking.export.validation import Pass
from tracking.gfetrack.config import Settings
from tracking.gfetrack.tracker import create
from tracking.media.footage import NO_FOOTAGE, Footage


def find_red(method, _template, crop):
    if method == "tracker.encode":
        return None
    red = (crop[0, ..., 0] > 128).astype(np.uint8)
    x, y, w, h = cv2.boundingRect(red) if red.any() else (48, 48, 32, 32)
    return np.full((1, 16, 16), 0.9 if red.any() else 0.3), np.tile([x, y, w, h], (1, 16, 16, 1)) * 1.0


def square_at(lefts, folder):
    folder.mkdir()
    for index, left in enumerate(lefts):
        frame = cv2.rectangle(np.zeros((90, 160, 3), np.uint8), (left, 30, 20, 20), (0, 0, 255), cv2.FILLED)
        cv2.imwrite(folder / f"{index}.png", frame)
    return Sequence("square", "square", Footage.at(folder), np.array([[x, 30, 20, 20.0] for x in lefts]))


def test_the_calibrated_flag_rises_when_the_target_leaves_the_frame(tmp_path):
    tracker = create(Settings(), find_red)
    passes = [lost.departure(tracker, square_at([x] * 30, tmp_path / str(x))) for x in (40, 110)]
    assert [one.labels.visible.tolist() for one in passes] == [[True] * 12 + [False] * 18] * 2
    calibrated = lost.calibrate(passes, least=0.1)
    assert 0.3 < calibrated.below < 0.9 and (calibrated.recall, calibrated.false_alarms) == (1, 0)

    lefts = range(120, 200, 4)
    leaving = square_at(lefts, tmp_path / "leaving")

    def flags():
        first, *rest = leaving.frames()
        tracker.init(first, leaving.boxes[0])
        return [tracker.update(frame).lost for frame in rest]

    assert not any(flags())
    tracker.lost_below = calibrated.below
    assert flags() == [left >= 160 for left in lefts[1:]]


def test_only_known_absence_counts_and_the_threshold_has_a_floor():
    truth = np.array([[0, 0, 9, 9.0]] * 2 + [[np.nan] * 4] * 2)

    def calibrated(unlabelled, least):
        labels = Sequence("", "", NO_FOOTAGE, truth, Flag.UNLABELLED.where(np.array(unlabelled)))
        return lost.calibrate([Pass(labels, truth, np.array([1, 0.6, 0.2, 0.9]))], least)

    assert calibrated([0, 0, 0, 1], 0).below == pytest.approx(0.4, abs=0.02)
    assert calibrated([0, 0, 0, 1], 0.7).below >= 0.7
    assert calibrated([0, 0, 1, 1], 0) is None
