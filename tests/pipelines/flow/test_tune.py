import json

import pytest

pytestmark = pytest.mark.flow


@pytest.mark.slow
def test_a_search_reads_only_validation_and_reuses_what_was_tracked(copy, mlflow_of):
    (copy.folder / "data/splits/test.json").unlink()
    assert "not up to date" in copy.trackpipe("tune", "fqtrack", code=1).stderr
    copy.dvc("checkout", "data/splits/test.json")
    found = json.loads(copy.trackpipe("tune", "fqtrack", "--trials", 2, "--json").stdout)
    val = json.loads((copy.folder / "metrics/fqtrack.json").read_text())["val"]["my-train"]
    assert found["sequences"] == val["sequences"] and found["tried"][0]["auc"] == pytest.approx(val["auc"])
    assert len({tried["auc"] for tried in found["tried"]}) > 1
    client = mlflow_of(copy)
    experiment = client.get_experiment_by_name("tiny-cafe").experiment_id
    [run] = client.search_runs([experiment], "run_name = 'tune@fqtrack'")
    assert (run.data.metrics["reused"], run.data.metrics["tracked"]) == (
        val["sequences"],
        2 * val["sequences"],
    )
    assert "up to date" in copy.dvc("status")
