from pathlib import Path

import pytest

from pipelines.workspace import Workspace, params_file
from tracking import presets
from tracking.errors import UserError


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("gfetrack.training.step=5", r"gfetrack.training.step: no such key; did you mean .*training.steps"),
        ("gfetrack.training.steps=many", r"gfetrack.training.steps: should be a valid integer, not 'many'"),
        ("fqtrack.inference.window=2", r"fqtrack.inference.window: should be less than or equal to 1"),
        ("gfetrack.model.heads=5", r"gfetrack.model: width \(64\) must be a multiple of heads"),
        ("trackers=[kcf]", r"trackers: choose from fqtrack, gfetrack, not kcf"),
        ("fqtrack.model.search_context=8", r"store.context: fqtrack's crops need at least"),
        ("gfetrack.model.template_size=256", r"store.target_pixels: gfetrack's crops need at least"),
        ("project=it's", r"project: a name is a letter"),
        ("seed", r"KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(workspace, assignment, message):
    with pytest.raises(UserError, match=message):
        params_file.read(workspace, None, [assignment])


def test_a_change_keeps_the_rest_of_the_file(workspace):
    file = params_file.path(workspace)
    before = file.read_text().replace("seed: 0", "seed: 0 # mine")
    file.write_text(before)
    params_file.write(workspace, params_file.read(workspace, None, ["seed=7", "trackers=gfetrack"]))
    assert file.read_text() == before.replace("seed: 0", "seed: 7").replace("[fqtrack, ", "[")


def test_left_out_keys_are_filled_in_for_dvc(workspace):
    file = params_file.path(workspace)
    file.write_bytes(b"\xef\xbb\xbfdatasets:\r\ngfetrack:\r\n  training:\r\n    rate: 1e-3\r\n")
    params = params_file.read(workspace)
    params_file.write(workspace, params)
    assert params.gfetrack.training.rate == 0.001
    assert "datasets: {}" in file.read_text() and "quality_gate: true" in file.read_text()


def test_broken_yaml_names_its_line(workspace):
    params_file.path(workspace).write_text("seed: 1\nseed: 2\n")
    with pytest.raises(UserError, match=r"line 2.*duplicate"):
        params_file.read(workspace)


@pytest.mark.parametrize("preset", presets.PRESETS)
def test_a_preset_resets_the_trackers_and_nothing_else(workspace, preset):
    params_file.write(workspace, params_file.read(workspace, None, ["seed=7", "gfetrack.model.eca_rate=3"]))
    params = params_file.read(workspace, preset)
    assert (params.seed, params.gfetrack.model.eca_rate) == (7, 1.3)


def test_a_mixture_is_replaced_whole(workspace):
    params = params_file.read(workspace, "paper", ["fqtrack.sampling.datasets={got10k: 1}"])
    assert params.fqtrack.sampling.datasets == {"got10k": 1}


def test_the_checkout_is_a_workspace():
    assert params_file.read(Workspace.find(Path(__file__).parent)).trackers
