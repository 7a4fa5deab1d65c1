import pytest

from tracking import presets, trackers
from tracking.published import Paper


@pytest.mark.parametrize("tracker", trackers.TRACKERS)
def test_the_paper_preset_has_the_default_inference_settings(paper, tracker):
    assert Paper.of(tracker).tunings["default"].applied(paper(tracker)) == paper(tracker)


@pytest.mark.parametrize(("preset", "memory_context"), [("paper", 4.1717), ("small", 4.1717 / 2)])
def test_a_context_widens_the_memory_crop_as_much_as_the_search_crop(preset, memory_context):
    tuned = Paper.of("fqtrack").tunings["UAV123"].applied(presets.settings(preset, "fqtrack"))
    assert (tuned.model.search_context, tuned.model.memory_context) == (4.1717, memory_context)
    assert tuned.inference.size_rate == 0.5405
