import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from ruamel.yaml import YAML
from safetensors.numpy import load_file

from tracking.fqtrack.gate import HISTORY

pytestmark = pytest.mark.flow

STAGES = {
    *("ingest@my-train", "ingest@my-test", "split", "report"),
    *(f"{kind}@{name}" for kind in ("train", "bundle", "evaluate") for name in ("fqtrack", "gfetrack")),
    *(f"{kind}@fqtrack" for kind in ("train_metricnet", "rollout", "train_evaluator")),
}
GFETRACK_ONWARDS = {"train@gfetrack", "bundle@gfetrack", "evaluate@gfetrack", "report"}


def started(result):
    return {line.split(":")[0] for line in result.stderr.splitlines() if line.endswith(": started")}


def metrics(shell, tracker):
    return json.loads((shell.folder / "metrics" / f"{tracker}.json").read_text())


def aliases(shell):
    return {
        (m["name"], m["version"]): m["aliases"]
        for m in json.loads(shell.trackpipe("models", "--json").stdout)
    }


def test_a_run_prints_shares_scores_and_the_report_and_no_noise(trained, survivors):
    out, err = trained.first_run.stdout, trained.first_run.stderr
    assert started(trained.first_run) == STAGES
    assert "my-train 100%" in err
    assert all(line.split(":")[0].strip() in STAGES for line in err.splitlines()[2:])
    assert f"{metrics(trained, 'fqtrack')['test']['my-test']['auc']:.3f}" in out
    assert str(trained.folder / "report" / "index.html") in out
    assert "generated-1-00" in (trained.folder / "report" / "index.html").read_text()
    assert not survivors(trained)


def test_the_report_is_logged_with_its_stages_run(trained, mlflow_of, tmp_path):
    client = mlflow_of(trained)
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    [run] = client.search_runs(experiments, "attributes.run_name = 'report'")
    client.download_artifacts(run.info.run_id, "report", str(tmp_path))
    for file in ("index.html", "test-my-test/success.pdf", "test-my-test/scores.csv"):
        assert (tmp_path / "report" / file).read_bytes() == (trained.folder / "report" / file).read_bytes()


def test_prefect_ran_every_stage_as_a_task(trained):
    with closing(sqlite3.connect(trained.folder / ".trackpipe" / "prefect" / "prefect.db")) as database:
        tasks = dict(database.execute("SELECT name, state_name FROM task_run"))
    assert tasks == dict.fromkeys(STAGES, "Completed")


def test_first_versions_are_champions_with_their_lineage(trained, mlflow_of):
    assert aliases(trained) == {("fqtrack", 1): ["champion"], ("gfetrack", 1): ["champion"]}
    listed = json.loads(trained.trackpipe("models", "--json").stdout)[0]
    assert listed["auc"]["test.my-test"] == metrics(trained, "fqtrack")["test"]["my-test"]["auc"]
    client, lock = mlflow_of(trained), YAML(typ="safe").load(trained.folder / "dvc.lock")["stages"]
    version = client.get_model_version_by_alias("tiny-cafe-fqtrack", "champion")
    assert version.tags["dataset.my-train"] == lock["ingest@my-train"]["outs"][0]["md5"]
    assert {"code.release", "code.train.fqtrack", "code.rollout"} <= set(version.tags)
    assert client.get_run(version.run_id).data.params["fqtrack.training.steps"] == "40"
    for network, points in {"tracker": 20, "metricnet": 4, "evaluator": 4}.items():
        assert len(client.get_metric_history(version.run_id, f"{network}/loss")) == points


def test_the_champion_scores_the_same_from_the_command_line(trained):
    command = ("evaluate", trained.folder.parent / "test", "--model", "fqtrack", "--json")
    summary = json.loads(trained.trackpipe(*command).stdout)
    assert summary["auc"] == metrics(trained, "fqtrack")["test"]["my-test"]["auc"]


def test_a_second_run_imports_no_service(trained):
    result = trained.trackpipe("run", env={"PYTHONPROFILEIMPORTTIME": "1"})
    log = max((trained.folder / ".trackpipe" / "logs").iterdir()).read_text()
    imported = {line.split("|")[-1].strip() for line in (result.stderr + log).splitlines()}
    assert "Nothing to run" in result.stderr
    assert "dvc" in imported and not imported & {"ray", "prefect", "mlflow", "torch"}


def test_dvc_agrees_with_the_flow(trained):
    assert "up to date" in trained.dvc("status")
    assert "Running stage" not in trained.dvc("repro")
    assert all(f'"{stage}"' in trained.dvc("dag", "--dot") for stage in ["split", "train_evaluator@fqtrack"])
    [shown] = json.loads(trained.dvc("metrics", "show", "--json")).values()
    assert shown["data"]["metrics/gfetrack.json"]["data"] == metrics(trained, "gfetrack")
    trained.dvc("plots", "show")
    page = (trained.folder / "dvc_plots" / "index.html").read_text()
    assert "curves/fqtrack/evaluator.csv" in page and "plots/gfetrack/test-my-test.csv" in page


@pytest.mark.slow
def test_a_change_reruns_only_its_dependents_and_going_back_restores(copy, trained):
    stale = copy.trackpipe("run", "--set", "gfetrack.training.steps=7", "--dry-run").stdout
    assert {line.split(":")[0] for line in stale.splitlines()} == GFETRACK_ONWARDS
    assert started(copy.trackpipe("run", "--set", "gfetrack.training.steps=7")) == GFETRACK_ONWARDS
    assert aliases(copy) == aliases(trained) | {("gfetrack", 2): ["candidate"]}
    assert len(list(trained.folder.glob(".trackpipe/mlflow/artifacts/*/artifacts/bundle"))) == 2

    assert not started(copy.trackpipe("run", "--set", "gfetrack.training.steps=6"))
    assert metrics(copy, "gfetrack") == metrics(trained, "gfetrack")
    assert "up to date" in copy.dvc("status")
    copy.trackpipe("promote", "gfetrack@candidate")
    assert aliases(copy) == {("fqtrack", 1): ["champion"], ("gfetrack", 1): [], ("gfetrack", 2): ["champion"]}


@pytest.mark.slow
def test_a_second_round_rolls_out_with_a_gate_and_so_depends_on_the_evaluators_settings(copy, trained):
    def stale():
        return copy.trackpipe(
            "run", "rollout", "--dry-run", "--set=fqtrack.evaluator.training.steps=5"
        ).stdout

    assert "rollout@fqtrack" not in stale()
    assert started(copy.trackpipe("run", "rollout", "--set=fqtrack.rollout.rounds=2")) == {"rollout@fqtrack"}
    assert "rollout@fqtrack" in stale()
    first, second = (load_file(s.folder / "rollouts/fqtrack/train.safetensors") for s in (trained, copy))
    early = first["age"] <= HISTORY  # A gate accepts these.
    assert (first["age"] == second["age"]).all() and (first["cues"][early] == second["cues"][early]).all()


@pytest.mark.slow
def test_dvc_repro_makes_the_same_artifacts(copy, trained):
    shutil.rmtree(copy.folder / ".trackpipe" / "tracked")
    ran = copy.dvc(
        "repro", "--force", "--single-item", "ingest@my-test", "train@gfetrack", "evaluate@gfetrack"
    )
    assert ran.count("Running stage") == 3
    for file in (
        "data/manifests/my-test.json",
        "models/gfetrack/tracker.safetensors",
        "metrics/gfetrack.json",
    ):
        assert (copy.folder / file).read_bytes() == (trained.folder / file).read_bytes()


@pytest.mark.slow
def test_another_test_set_retrains_nothing(copy):
    copy.trackpipe("data", "remove", "my-test")
    assert started(copy.trackpipe("run", "train", "train_evaluator")) == {"split"}
