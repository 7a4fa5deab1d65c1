import shutil

import pytest

from pipelines.schedule import checkout, intake
from pipelines.workspace import datasets, git, params_file
from tracking.errors import UserError


@pytest.fixture
def source(workspace, clips, tmp_path):
    datasets.add(workspace, "mine", source := shutil.copytree(clips, tmp_path / "clips"), role="train")
    return source


def left_out(workspace, *settings, run=lambda: None):
    before = params_file.read(workspace, None, ["intake.settle_minutes=0", *settings])
    params_file.write(workspace, before)
    intake.around(workspace, run)
    excluded = params_file.read(workspace).datasets["mine"].exclude
    params_file.write(workspace, before)
    return {one.sequence: one.reason for one in excluded}


def test_a_young_clip_waits_and_a_bad_one_is_set_aside_up_to_a_share(workspace, source):
    assert set(left_out(workspace, "intake.settle_minutes=5").values()) == {"It may still be uploading."}
    assert not left_out(workspace)
    (source / "early.txt").write_text("1,2,3,4\n")
    (source / "generated-0-01.txt").write_text("1,2,3,4\n")
    with pytest.raises(UserError, match="Over 10% of mine is bad"):
        left_out(workspace)
    reasons = left_out(workspace, "intake.bad_share=0.3")
    assert "no video" in reasons.pop("early.txt") and "30 frames but 1 boxes" in reasons.pop("generated-0-01")
    assert not reasons


def test_a_clip_that_lands_during_a_run_and_fails_it_waits(workspace, source):
    def run():
        if not (source / "late.mp4").exists():
            (source / "late.mp4").touch()
            raise UserError("late.mp4 has no boxes.")

    assert list(left_out(workspace, run=run)) == ["late"]


def test_a_checkout_follows_its_ref_and_keeps_its_own_records(workspace, source, tmp_path):
    def commit():
        git.run(workspace.root, "add", ".")
        git.run(workspace.root, "-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "-m", "Change")

    with pytest.raises(UserError, match="Commit it"):
        checkout.checked(workspace, None, None)
    for file in ("dvc.lock", "note"):
        (workspace.root / file).write_text("theirs")
    commit()
    where, folder = checkout.checked(workspace, None, None), tmp_path / "checkout"
    checkout.update(folder, **where)
    for file in ("dvc.lock", "params.yaml"):
        (folder / file).write_text("ours")
    (workspace.root / "note").unlink()
    commit()
    checkout.update(folder, **where)
    assert (folder / "dvc.lock").read_text() == "ours" and not (folder / "note").exists()
    assert (folder / "params.yaml").read_text() == (workspace.root / "params.yaml").read_text()
    with pytest.raises(UserError, match="holds a login"):
        checkout.checked(workspace, None, "https://me:secret@127.0.0.1/harbour")
