"""The commands that start no service."""

import csv
import json
import shutil
import signal
import socket
import time

import pytest

from pipelines.workspace import Workspace, pins
from pipelines.workspace.create import create
from tracking.datasets import generated, layouts
from tracking.media.footage import Footage


def test_a_dry_or_refused_run_changes_no_setting(shell, clips):
    shell.trackpipe("data", "add", "mine", clips, "--role", "train")
    before = (shell.folder / "params.yaml").read_bytes()
    plan = shell.trackpipe("run", "--dry-run", "--preset", "demo", "--set", "trackers=gfetrack").stdout
    stages = [line.split(":")[0] for line in plan.splitlines()]
    assert stages == [
        "ingest@mine",
        "split",
        "train@gfetrack",
        "bundle@gfetrack",
        "evaluate@gfetrack",
        "report",
    ]
    assert "no stage called 'trian'" in shell.trackpipe("run", "--preset", "demo", "trian", code=1).stderr
    assert (shell.folder / "params.yaml").read_bytes() == before


def test_the_paper_preset_names_its_datasets_and_its_cost_first(shell, clips):
    assert "imagenet-vid" in shell.trackpipe("run", "--preset", "paper", "--dry-run", code=1).stderr
    shell.trackpipe("data", "add", "coco", clips, "--role", "train")
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    notes = shell.trackpipe("run", "--preset", "paper", "--dry-run", env=no_gpu).stderr
    assert "coco 25%, trackingnet 25%, lasot 25%, got10k 25%. Missing: trackingnet, lasot, got10k." in notes
    refusal = shell.trackpipe("run", "--preset", "paper", code=1, env=no_gpu).stderr
    assert "days on this CPU" in notes and "days on this CPU" in refusal and "--yes" in refusal
    assert "inception" not in (shell.folder / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run", "nothing to train on"),
        ("run --preset huge", "no preset called 'huge'"),
        ("run --set gfetrack.trainig.steps=1", "gfetrack.trainig: no such key"),
        ("ablate fqtrack --variant fqtrack.model.ema=false", "nothing to train on"),
        ("paper kcf", "no tracker called 'kcf'"),
        ("data add mine nowhere --role train", "does not exist"),
        ("data add mine data --role train", "holds the workspace"),
        ("data check . --layout nope", "no layout called 'nope'"),
        ("demo .", "not empty"),
        ("track no.mp4 --box 1,2,3,4 --model fqtrack --out o.csv", "no.mp4 does not exist"),
        ("track dvc.yaml --box 1,2,3 --model fqtrack --out o.csv", "four numbers"),
        ("track dvc.yaml --box 1,2,3,4 --model fqtrack --out dvc.yaml", "different files"),
        ("track dvc.yaml --box 1,2,3,4 --model fqtrack --out data", "plain file"),
        ("track dvc.yaml --box 1,2,3,4 --model kcf --out o.csv", "neither a bundle"),
    ],
)
def test_a_mistake_gets_a_short_message(shell, command, cause):
    message = shell.trackpipe(*command.split(), code=1).stderr
    assert cause in message and len(message.splitlines()) <= 2


def test_help_imports_nothing_heavy(shell):
    result = shell.trackpipe("paper", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "Example: trackpipe paper" in result.stdout
    assert "typer" in imported and not imported & {"dvc", "numpy", "torch"}


def test_ctrl_c_during_the_imports_prints_no_traceback(shell):
    process = shell.start("trackpipe", "models", env={"PYTHONPROFILEIMPORTTIME": "1"})
    next(line for line in process.stderr if "typer" in line)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1] and process.returncode in (-signal.SIGINT, 130)


def test_commands_that_change_things_answer_in_json(shell, clips):
    def answer(*command):
        return json.loads(shell.trackpipe(*command, "--json").stdout)

    assert answer("init") == {"workspace": str(shell.folder), "new": False}
    assert answer("data", "add", "mine", clips, "--role=train")["sequences"] == 3
    assert answer("data", "remove", "mine") == {"name": "mine", "kept": None}
    assert answer("services", "configure", "--folder=team") == {
        "file": str(shell.folder / "team/services.env")
    }
    assert answer("services", "env", "--folder=team")["RAY_ADDRESS"] == "127.0.0.1:6379"
    assert {service["state"] for service in answer("services", "stop", "--folder=team")} == {"stopped"}


def test_a_second_command_is_told_who_holds_the_workspace(workspace, shell):
    with workspace.locked():
        assert "in use by" in shell.trackpipe("run", code=1).stderr


def test_a_team_server_that_is_down_is_named_at_once(shell):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        assert "No MLflow server answers" in shell.trackpipe("models", code=1, env=env).stderr


def test_init_overwrites_nothing(shell_in, tmp_path):
    (tmp_path / "models").mkdir()
    assert "models" in shell_in(tmp_path).trackpipe("init", code=1).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["models"]


def test_targets_are_tracked_independently_with_no_workspace(shell_in, clips, untrained, tmp_path):
    def track(*options, code=0):
        shell_in(tmp_path).trackpipe("track", video, "--model", untrained["fqtrack"], *options, code=code)

    video = min(clips.glob("*.mp4"))
    track("--box", "100,90,40,30", "--out", "one.csv")
    track("--box", "100,90,40,30", "--box", "5 5 20 20", "--out", "two.csv", "--render", "two.mp4")
    one, two = (list(csv.reader((tmp_path / n).read_text().splitlines())) for n in ("one.csv", "two.csv"))
    assert one[:2] == [
        ["frame", "target", "x", "y", "w", "h", "score", "lost"],
        ["0", "0", "100.0", "90.0", "40.0", "30.0", "1.0", "0"],
    ]
    assert len(one) == 31 and two[1::2] == one[1:]
    with Footage.at(tmp_path / "two.mp4").open() as rendered:
        assert rendered.length == 30

    track("--box", "900,900,5,5", "--out", "one.csv", "--render", "three.mp4", code=1)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["one.csv", "two.csv", "two.mp4"]
    assert len((tmp_path / "one.csv").read_text().splitlines()) == 31


def test_evaluate_writes_a_result_for_each_sequence(shell_in, clips, untrained, tmp_path):
    command = ("evaluate", clips, "--model", untrained["gfetrack"], "--out", "results", "--json")
    summary = json.loads(shell_in(tmp_path).trackpipe(*command).stdout)
    assert summary["sequences"] == 3 and 0 < summary["auc"] < 1 and summary["fps"] > 0
    assert {f.stem for f in (tmp_path / "results").iterdir()} == {
        s.name for s in layouts.read(clips, "clips")
    }


def test_no_output_is_written_over_labels_frames_or_other_sheets(shell_in, clips, untrained, tmp_path):
    shutil.copytree(clips, tmp_path / "clips")
    video = min((tmp_path / "clips").glob("*.mp4"))
    frame = generated.write_frames(tmp_path / "frames", 2, seed=0).footage.files[0]
    (tmp_path / "scores.csv").write_text("name,goals\n")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for *command, cause in [
        ("track", video, "--box=9,9,9,9", "--out", video.with_suffix(".txt"), "may label"),
        ("track", frame.parent, "--box=9,9,9,9", "--out", frame, "one of the frames"),
        ("evaluate", clips, "--out=clips", "may label"),
        ("evaluate", clips, "--csv=.", "would overwrite"),
    ]:
        assert (
            cause in shell_in(tmp_path).trackpipe(*command, "--model", untrained["gfetrack"], code=1).stderr
        )
    assert before == {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}


def test_an_init_that_was_cut_short_is_finished_by_the_next(tmp_path, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(pins, "refresh", lambda *_: signal.default_int_handler(signal.SIGINT, None))
        create(tmp_path)
    ignored = (tmp_path / ".gitignore").read_text()
    assert create(tmp_path) == Workspace.find(tmp_path)
    assert (tmp_path / ".gitignore").read_text() == ignored


def test_a_dry_run_that_is_terminated_leaves_the_settings(shell, clips):
    shell.trackpipe("data", "add", "mine", clips, "--role", "train")
    before = (file := shell.folder / "params.yaml").read_bytes()
    process = shell.start("trackpipe", "run", "--dry-run", "--preset", "demo")
    while file.read_bytes() == before and process.poll() is None:
        time.sleep(0.005)
    process.terminate()
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130 and file.read_bytes() == before
