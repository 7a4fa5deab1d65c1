import json

import pytest

from pipelines.ablations import variants
from pipelines.ablations.comparison import Comparison
from pipelines.workspace import params_file
from tracking.errors import UserError
from tracking.files import write_json


@pytest.fixture
def base(having):
    return params_file.read(having(a="clips train", b="clips train"), None, ["trackers=fqtrack", "seed=5"])


def test_a_variant_has_several_settings_and_may_have_no_name(base):
    texts = ["mix: fqtrack.sampling.datasets={a: 1, b: 3}, store.quality=80", "fqtrack.training.rate=0.5"]
    parsed = variants.parse(base, texts)
    assert list(parsed) == ["base", "mix", "rate=0.5"]
    assert (parsed["mix"].fqtrack.sampling.datasets, parsed["mix"].store.quality) == ({"a": 1, "b": 3}, 80)


def test_every_wrong_variant_is_named_in_one_error(base):
    wrong = {
        "typo: fqtrack.model.emma=false": "typo: fqtrack.model.emma: no such key; did you mean",
        "other: gfetrack.model.fsa=false": "not gfetrack.model.fsa",
        "split.val=0.5": "not split.val",
        "bare": "bare: write a variant as",
        "base: fqtrack.model.ema=false": "base: this name is taken",
        "alone: fqtrack.metricnet.datasets={c: 1}": "no training dataset called c",
    }
    with pytest.raises(UserError) as refusal:
        variants.parse(base, list(wrong))
    for cause, line in zip(wrong.values(), str(refusal.value).splitlines()[1:], strict=True):
        assert cause in line


def test_a_weight_that_no_training_would_heed_is_refused(having):
    settings = ["trackers=gfetrack", "gfetrack.sampling.datasets={a: 1, b: 1}"]
    base = params_file.read(having(a="clips train", b="clips train"), None, settings)
    with pytest.raises(UserError, match="has weights of its own"):
        variants.parse(base, ["datasets.a.weight=9"])


def test_a_trial_has_the_files_of_the_users_own_variables(having, shell_in, clips):
    shell = shell_in(having().root)
    shell.trackpipe("data", "add", "a", clips, "--role", "train")
    (shell.folder / "mine.yaml").write_text("colour: red")
    graph = shell.folder / "dvc.yaml"
    graph.write_text(graph.read_text().replace("  - pins.yaml\n", "  - pins.yaml\n  - mine.yaml\n", 1))
    plan = shell.trackpipe(
        "ablate", "gfetrack", "--variant=gfetrack.model.fsa=false", "--seeds=1", "--dry-run"
    )
    assert "train@gfetrack" in plan.stdout


def test_differences_are_paired_and_equal_variants_share_their_trials(base, tmp_path):
    texts = ["on: fqtrack.model.ema=true", "off: fqtrack.model.ema=false"]
    comparison = Comparison(variants.parse(base, texts), seeds=2)
    folders = {trial: tmp_path / trial.label for trial in comparison.trials}
    assert [trial.label for trial in folders] == [
        "base, seed 5",
        "base, seed 6",
        "off, seed 5",
        "off, seed 6",
    ]
    for folder, shift in zip(folders.values(), [0, 0.2, -0.1, 0.1], strict=True):
        write_json(folder / "metrics/fqtrack.json", {"val": {"a": {"sequences": 2}}})
        write_json(
            folder / "results/fqtrack/pseudovalues.json", {"val/a": {"auc": [0.2 + shift, 0.6 + shift]}}
        )
        write_json(folder / "results/fqtrack/about.json", {"val/a": {"protocol": "clips", "notes": []}})
    [table] = comparison.tables(folders)
    off = table.scores["off"]["auc"]
    assert table.scores["on"] == table.scores["base"]
    assert off.seeds == pytest.approx([0.3, 0.5]) and off.value.margin > 0.5
    assert (off.difference.mean, off.difference.margin) == pytest.approx((-0.1, 0))


def test_a_dry_run_lists_shared_stages_once_and_a_costly_run_is_refused(having, shell):
    having(mine="clips train")
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    command = ("ablate", "gfetrack", "--preset=paper", "--seeds=2", "--variant=gfetrack.inference.window=0")
    plan = shell.trackpipe(*command, "--dry-run", "--json", env=no_gpu)
    kinds = [stage.split()[0] for stage in json.loads(plan.stdout)["stages"]]
    assert [kinds.count(kind) for kind in ("ingest@mine", "train@gfetrack", "evaluate@gfetrack")] == [1, 2, 4]
    refusal = shell.trackpipe(*command, code=1, env=no_gpu).stderr
    assert "days on this CPU" in plan.stderr and "--yes" in refusal


def test_each_variant_has_its_own_pins(having, shell):
    """With two rounds the rollouts depend on the evaluator's settings, which only their pin shows."""
    having(mine="clips train")
    command = ("ablate", "fqtrack", "--seeds=1", "--set=fqtrack.rollout.rounds=2", "--dry-run")
    plan = shell.trackpipe(*command, "--variant=wide: fqtrack.evaluator.model.width=128").stdout
    assert "rollout@fqtrack (wide" in plan and "train@fqtrack (wide" not in plan
