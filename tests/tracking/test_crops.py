import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking import boxes
from tracking.crops import View

BOXES = st.tuples(*[st.floats(-50, 300)] * 2, *[st.floats(1, 300)] * 2).map(np.array)


@given(BOXES, BOXES, st.floats(10, 900))
def test_a_box_comes_back_from_a_crop_unchanged(around, box, side):
    view = View.square(around, side, 128)
    np.testing.assert_allclose(view.to_image(view.to_crop(box)), box, atol=1e-6)


@pytest.mark.parametrize("side", [40, 128, 700])
@pytest.mark.parametrize("corner", [(200, 120), (2, 2)])
def test_a_drawn_square_lands_where_its_box_does(side, corner):
    image, box = np.zeros((300, 400, 3), np.uint8), np.array([*corner, 14.0, 14.0])
    image[corner[1] : corner[1] + 14, corner[0] : corner[0] + 14] = 255
    view = View.square(box + np.array([5, -3, 0, 0]), side, 128)
    crop = view.cut(image, (0, 0, 0))[..., 0].astype(float)
    middles = np.arange(128) + 0.5
    found = [crop.sum(axis=axis) @ middles / crop.sum() for axis in (0, 1)]
    np.testing.assert_allclose(found, boxes.centre(view.to_crop(box)), atol=0.15)


def test_outside_the_image_is_filled():
    crop = View.square(np.array([-5.0, -5, 10, 10]), 64, 64).cut(np.zeros((99, 99, 3), np.uint8), (7, 8, 9))
    assert crop[0, 0].tolist() == [7, 8, 9]
    assert crop[-1, -1].tolist() == [0, 0, 0]
