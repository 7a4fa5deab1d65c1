import pytest

from pipelines.ablations.departures import departures
from pipelines.ablations.reproduction import NO_DATASET, NO_READER, Reproduction
from tracking.datasets.layouts import LAYOUTS
from tracking.published import Paper


def reproduce(workspace, tracker, *settings, preset="paper"):
    return Reproduction(workspace, Paper.of(tracker), preset, [*settings, f"trackers={tracker}"], seeds=1)


@pytest.fixture
def readers(monkeypatch):
    """Registers a layout for every benchmark, which is all that a new one should need."""
    for name in ("got10k", "lasot", "trackingnet", "uav123", "vot2018"):
        monkeypatch.setitem(LAYOUTS, name, LAYOUTS["clips"])


@pytest.mark.parametrize(("tracker", "cells", "trials"), [("fqtrack", 17, 8), ("gfetrack", 9, 5)])
def test_every_row_is_listed_and_only_those_with_a_benchmark_train(having, tracker, cells, trials):
    without = reproduce(having(mine="clips train", held="clips test"), tracker)
    assert not without.trials and len(without.cells({})) == cells
    assert {cell.missing for cell in without.cells({})} == {NO_DATASET, NO_READER}

    with_otb = reproduce(having(any_name="otb test"), tracker)
    assert [list(trial.tunings) for trial in with_otb.trials] == [["any_name"]] * trials


@pytest.mark.usefixtures("readers")
def test_each_benchmark_has_its_own_inference_settings_and_training_has_none(having):
    workspace = having(mine="clips train", otb="otb test", uav="uav123 test", lasot="lasot test")
    whole, *others = reproduce(workspace, "fqtrack").trials
    rates = {name: tuning.inference["size_rate"] for name, tuning in whole.tunings.items()}
    assert rates == {"otb": 0.5501, "uav": 0.5405, "lasot": 0.95}
    assert whole.params.fqtrack.inference.size_rate == 0.95
    assert not any(trial.params.gated for trial in others)
    assert list(others[-1].tunings) == ["otb"]


@pytest.mark.usefixtures("readers")
def test_got10k_alone_sees_no_other_dataset_and_never_falls_back(having):
    without = reproduce(having(mine="clips train", tuning="clips val", test="got10k test"), "fqtrack")
    [cell] = (cell for cell in without.cells({}) if cell.benchmark == "GOT-10k")
    assert cell.missing == "no got10k to train on" and not without.trials

    workspace = having(got10k="got10k train")
    [trial] = reproduce(workspace, "fqtrack").trials
    assert set(trial.params.datasets) == {"got10k", "test"} and trial.params.fqtrack.training.batch == 32
    [trial] = reproduce(workspace, "fqtrack", "fqtrack.training.batch=2").trials
    assert trial.params.fqtrack.training.batch == 2


def test_departures_from_the_paper_are_named(having):
    def notes(workspace, *settings, preset="paper"):
        return departures(reproduce(workspace, "gfetrack", *settings, preset=preset).params, preset)

    workspace = having(coco="coco train", got10k="clips train", lasot="clips train")
    assert "learns from coco 33%, got10k 33%, lasot 33%, not coco 25%" in notes(workspace)[0]
    having(trackingnet="clips train")
    assert not notes(workspace)
    assert notes(workspace, "gfetrack.model.layers=2") == ["gfetrack.model.layers is 2, not 4."]
    assert notes(workspace, preset="demo") == [
        "The preset is demo, not paper.",
        "gfetrack.training.steps is 500, not 1000000.",
    ]
