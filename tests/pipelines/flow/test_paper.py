import json

import pytest

from tracking.datasets.generated import write_clips

pytestmark = [pytest.mark.flow, pytest.mark.paper]

TRAININGS = ("fqtrack", "fqtrack.metricnet", "fqtrack.evaluator", "gfetrack")


def test_the_paper_preset_runs_through_the_flow_with_its_steps_cut(shell, tmp_path):
    write_clips(tmp_path / "train", count=3, frames=30, seed=0)
    write_clips(tmp_path / "test", count=1, frames=6, seed=1)
    for role in ("train", "test"):
        shell.trackpipe("data", "add", role, tmp_path / role, "--role", role)
    cut = [f"--set={block}.training.{key}=2" for block in TRAININGS for key in ("steps", "batch")]
    # An untrained tracker has good frames only if it stands still, and is put back on the target.
    cut.append("--set=fqtrack.inference.lost_below=1")
    cut.append("--set=fqtrack.rollout={recipe: small, frames: 30, throw_every: 6}")
    result = shell.trackpipe("run", "--preset", "paper", "--set=split={val: 0, gate: 0}", *cut)
    assert "fqtrack/1 (champion), gfetrack/1 (champion)" in result.stdout
    config = json.loads((shell.folder / "bundles" / "fqtrack" / "config.json").read_text())
    assert config["settings"]["model"]["search_size"] == 289
