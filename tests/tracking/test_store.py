import shutil

import cv2
import numpy as np
import pytest

from tracking import boxes, presets, trackers
from tracking.crops import View, mean_colour
from tracking.datasets import layouts
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media.footage import Footage
from tracking.sampling.augment import Augmenter
from tracking.sampling.mixture import Mixture, Source
from tracking.store.config import Windows
from tracking.store.pack import pack
from tracking.store.shard import Stored


def test_a_shard_gives_back_the_source_after_it_is_gone(clips, tmp_path):
    source = shutil.copytree(clips, tmp_path / "source")
    [sequence, *_] = layouts.read(source, "clips")
    frames = list(sequence.frames())
    pack([sequence], None, tmp_path / "shard")
    shutil.rmtree(source)
    kept = Stored(tmp_path / "shard", 0).sequence()
    np.testing.assert_array_equal(kept.boxes, sequence.boxes)
    np.testing.assert_array_equal(list(kept.frames()), frames)


@pytest.mark.parametrize("name", trackers.TRACKERS)
@pytest.mark.parametrize("box", [(700, 500, 30, 40), (600, 400, 120, 60), (-10, 5, 60, 60)])
def test_crops_from_a_window_match_crops_from_the_source(name, box, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (20, 28, 3), np.uint8)
    cv2.imwrite(str(tmp_path / "1.png"), cv2.resize(noise, (1400, 1000), interpolation=cv2.INTER_CUBIC))
    sequence = Sequence("s", "s", Footage.at(tmp_path), np.array([box], float))
    pack([sequence], Windows(**presets.blocks("small")["store"]), tmp_path / "shard")
    [frame], window = sequence.frames(), Stored(tmp_path / "shard", 0).window(0)
    settings = presets.settings("small", name)
    plain = trackers.module(name, "tracker").search_view(settings.model, window.box)
    for seed in range(60):
        augmenter = Augmenter.draw(settings.sampling, np.random.default_rng(seed))
        view = augmenter.displace(augmenter.look().deform(augmenter.reflect(plain)))
        error = np.abs(window.cut(view).astype(int) - view.cut(frame, mean_colour(frame)))
        assert error.mean() < 3
        assert (error > 40).mean() < 0.004


def test_invalid_boxes_are_kept_but_never_sampled(clips, tmp_path):
    [sequence, *_] = layouts.read(clips, "clips")
    sequence.boxes[:4] = [[np.nan] * 4, [-1] * 4, [5, 5, 0, 9], [900, 900, 20, 20]]
    sequence.boxes[4] = [-10, -10, 40, 40]
    pack([sequence], Windows(), tmp_path / "shard")
    kept = Stored(tmp_path / "shard", 0)
    assert kept.window_frames().tolist() == list(range(4, 30))
    np.testing.assert_array_equal(kept.sequence().boxes, sequence.boxes)


def test_every_bad_image_is_named(tmp_path):
    whole = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))[1]
    for name, data in {"1.jpg": whole, "2.jpg": b"", "3.jpg": whole[: len(whole) // 2]}.items():
        (tmp_path / name).write_bytes(bytes(data))
    sequence = Sequence("s", "s", Footage.at(tmp_path), np.ones((3, 4)))
    with pytest.raises(UserError, match=r"(?s)2\.jpg.*3\.jpg"):
        pack([sequence], None, tmp_path / "shard")


def test_datasets_are_sampled_by_weight(stored):
    light, heavy, rng = Source(1, stored[:1]), Source(3, stored[1:]), np.random.default_rng(0)
    picks = [Mixture([light, heavy]).pick(rng) is heavy for _ in range(2000)]
    assert np.mean(picks) == pytest.approx(0.75, abs=0.03)


def test_a_window_shows_its_own_frame(stored):
    window, frame = stored[0].window(7), list(stored[0].sequence().frames())[7]
    view = View.square(window.box, float(boxes.extent(window.box)), 32)
    assert np.abs(window.cut(view).astype(int) - view.cut(frame, window.fill)).mean() < 8
