from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch

from benchmarks.stores import packed
from tracking import boxes, presets
from tracking.config import Sampling
from tracking.datasets import layouts
from tracking.fqtrack import samples
from tracking.sampling import invented
from tracking.sampling.augment import Augmenter
from tracking.sampling.mixture import Mixture, Source
from tracking.training.feed import Feed


def test_a_part_is_the_same_part_of_each_frames_box(stored):
    windows = [stored[0].window(index) for index in (0, 20)]
    for seed in range(20):
        parts = invented.part_of(windows, np.random.default_rng(seed))
        first, second = (
            np.append(part.box[:2] - whole.box[:2], part.box[2:]) / np.tile(whole.box[2:], 2)
            for part, whole in zip(parts, windows, strict=True)
        )
        assert first == pytest.approx(second) and 0.2 < boxes.iou(parts[0].box, windows[0].box) < 1


def test_a_distractor_leaves_much_of_the_target_in_view(stored):
    window, box = stored[0].window(0), np.array([48.0, 48, 32, 32])
    white = SimpleNamespace(
        box=window.box, cut=lambda view: np.full((view.size, view.size, 3), 255, np.uint8)
    )
    crops = [
        invented.pasted(np.zeros((128, 128, 3), np.uint8), box, white, np.random.default_rng(seed))
        for seed in range(40)
    ]
    covered = [crop[48:80, 48:80].mean() / 255 for crop in crops]
    assert all(crop.any() for crop in crops) and min(covered) == 0 and 0.2 < max(covered) < 0.7


def test_with_drift_recent_frames_look_as_the_search_crop_does_and_the_first_does_not(
    clips, tmp_path, monkeypatch
):
    stored = packed(layouts.read(clips, "clips")[:1], tmp_path, encoding="decoded")
    monkeypatch.setattr(type(stored[0]), "window_frames", lambda _: np.array([0]))  # As a still image.
    plain = {
        "negatives": 0.0,
        "shift": 0.0,
        "scale": 1.0,
        "memory_noise": 0.0,
        "distractors": 0.0,
        "blur": 0.0,
    }
    settings = presets.settings("small", "fqtrack", sampling=plain)
    for seed in range(10):
        sample = samples.small(settings, np.random.default_rng(seed), Mixture([Source(1, stored)]))
        first, *recent = np.abs(sample["memory"].astype(int) - sample["search"][32:96, 32:96]).mean((1, 2, 3))
        assert max(recent) < 0.5 < first


def test_feeders_draw_the_same_batches_in_the_same_order(mixture):
    draw = partial(samples.small, presets.settings("small", "fqtrack"), mixture=mixture)
    feed, cpu = Feed(draw, 0, 0, range(3)), torch.device("cpu")
    alone, fed = ([b["box"].tolist() for b in feed.batches(range(2, 9), cpu, workers)] for workers in (0, 2))
    assert alone == fed and len(set(map(str, fed))) == 7


def test_colours_change_as_their_settings_say():
    crop = np.random.default_rng(0).integers(60, 160, (8, 8, 3), np.uint8)
    plain = Sampling(colour=0.0, blur=0.0)

    def changed(settings, **shared):
        return Augmenter(settings, np.random.default_rng(2), **shared).look().recolour(crop)

    np.testing.assert_array_equal(changed(plain, grey=False, channels=(2, 0, 1)), crop[..., [2, 0, 1]])
    luma = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    np.testing.assert_allclose(changed(plain, grey=True), np.dstack([luma] * 3).astype(int), atol=1)
    gain, _ = np.polyfit(crop.ravel(), changed(Sampling(colour=0.3, blur=0.0), grey=False).ravel(), 1)
    assert 0.7**2 < gain < 1.3**2 and abs(gain - 1) > 0.02
