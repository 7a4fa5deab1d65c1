"""A workspace that was moved, tidied by hand, or cut off in the middle of a write."""

import pytest
from botocore.exceptions import ClientError

from pipelines.graph import open_repo
from pipelines.journal import Journal
from pipelines.workspace import Workspace
from tracking.errors import UserError
from tracking.scoring.results import Result
from tracking.store import outages


def test_a_moved_workspace_finds_its_artifacts(workspace, tmp_path):
    with (journal := Journal(workspace, "harbour")).run("first", {}) as run:
        journal.client.log_text(run, "kept", "note.txt")
    moved = Journal(Workspace(workspace.root.rename(tmp_path / "ça bouge")), "harbour")
    moved.client.download_artifacts(run, "note.txt", str(tmp_path))
    assert (tmp_path / "note.txt").read_text() == "kept"


def test_an_experiment_that_was_deleted_in_mlflow_takes_runs_again(workspace):
    client = Journal(workspace, "harbour").client
    client.delete_experiment(client.get_experiment_by_name("harbour").experiment_id)
    with Journal(workspace, "harbour").run("next", {}) as run:
        assert client.get_run(run).info.lifecycle_stage == "active"


def test_a_lock_file_that_was_cut_off_is_put_back(workspace):
    (workspace.state / "dvc.lock.spare").write_text(whole := "schema: '2.0'\nstages: {}\n")
    (lock := workspace.root / "dvc.lock").write_text("schema: '2")
    with open_repo(workspace.root):
        assert lock.read_text() == whole


def test_an_empty_kept_result_is_named(tmp_path):
    (file := tmp_path / "kept.npz").touch()
    with pytest.raises(UserError, match=r"kept\.npz is damaged\. Delete it"):
        Result.load(file)


@pytest.mark.parametrize(
    ("status", "code", "passes"),
    [
        (503, "SlowDown", True),
        (429, "Busy", True),
        (400, "RequestTimeout", True),
        (403, "AccessDenied", False),
    ],
)
def test_a_busy_s3_is_waited_for_and_a_refusal_is_not(status, code, passes):
    answer = {"ResponseMetadata": {"HTTPStatusCode": status}, "Error": {"Code": code}}
    assert bool(outages._outage(ClientError(answer, "GetObject"))) == passes
