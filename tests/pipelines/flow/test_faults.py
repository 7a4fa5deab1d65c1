import os
import shutil
import signal
import time

import psutil
import pytest

pytestmark = pytest.mark.flow


def failed_runs(client):
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    runs = client.search_runs(experiments, "attributes.status != 'FINISHED'")
    assert all(run.info.status == "FAILED" for run in runs)
    return {run.info.run_name: run.data.tags["error"] for run in runs}


def artifacts(shell):
    folders = ("models", "curves", "bundles", "data/manifests", ".trackpipe/tmp")
    return {f: f.read_bytes() for name in folders for f in (shell.folder / name).rglob("*") if f.is_file()}


def start_long_training(shell, mlflow_of):
    process = shell.start("trackpipe", "run", "--set", "gfetrack.training.steps=400")
    assert "train@gfetrack: started\n" in process.stderr
    client = mlflow_of(shell)
    learning = "attributes.status = 'RUNNING' and metrics.loss > 0"
    while not client.search_runs([client.get_experiment_by_name("tiny-cafe").experiment_id], learning):
        assert process.poll() is None
        time.sleep(0.5)
    return process


def test_a_failed_stage_is_named_and_leaves_nothing(copy, clips, tmp_path, mlflow_of, survivors):
    source = shutil.copytree(clips, tmp_path / "source")
    video = source / "generated-0-01.mp4"
    video.write_bytes(video.read_bytes()[:9000])
    copy.trackpipe("data", "add", "broken", source, "--role", "train")
    before = artifacts(copy)
    message = copy.trackpipe("run", code=1).stderr
    assert "ingest@broken failed" in message and f"{video}: it is cut off" in message
    failed = failed_runs(mlflow_of(copy))
    assert set(failed) == {"pipeline", "ingest@broken"} and video.name in failed["ingest@broken"]
    assert artifacts(copy) == before
    assert not survivors(copy)


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGINT, os.killpg), pytest.param(signal.SIGTERM, os.kill, marks=pytest.mark.slow)],
)
def test_an_interrupted_training_is_named_and_leaves_nothing(copy, mlflow_of, survivors, number, send):
    before, process = artifacts(copy), start_long_training(copy, mlflow_of)
    send(process.pid, number)
    _, message = process.communicate(timeout=60)
    assert process.returncode == 128 + number and number.name in message
    cause = f"interrupted by {number.name}"
    assert failed_runs(mlflow_of(copy)) == {"pipeline": cause, "train@gfetrack": cause}
    assert artifacts(copy) == before
    assert not survivors(copy)


@pytest.mark.slow
def test_a_killed_run_is_settled_by_the_next(copy, mlflow_of, survivors):
    process = start_long_training(copy, mlflow_of)
    process.kill()
    process.communicate()
    copy.trackpipe("run", "split", "--set", "split.gate=0.01")
    assert failed_runs(mlflow_of(copy)) == dict.fromkeys(
        ["pipeline", "train@gfetrack"], "its process was killed"
    )
    _, alive = psutil.wait_procs(survivors(copy), timeout=120)  # Ray's agents take a minute to notice.
    assert not alive


@pytest.mark.matrix
@pytest.mark.parametrize("full", [".trackpipe/checkpoints", "."])
def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(copy, tmp_path, full):
    """A small file system in memory stands in for the folder, and fills up once there is a checkpoint."""
    script = f"""
        mkdir -p {full}; folder=$(realpath {full}); cp -a "$folder" {tmp_path}/before
        mount -t tmpfs -o size=600m none "$folder" || exit 9  # Or the filler would fill the real disk.
        cp -a {tmp_path}/before/. "$folder"; cd "$PWD"; set -- "$@" --set=compute.checkpoint_seconds=0.2
        ( until ls .trackpipe/checkpoints/*/*.pt; do sleep 0.1; done
          while sleep 0.01; do cat /dev/zero >> "$folder/filler"; done ) >/dev/null 2>&1 &
        "$@"; echo "ended with $?" >&2; kill $!; wait; rm "$folder/filler"; "$@"
    """
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-"]
    told = copy.trackpipe("run", "train@gfetrack", "--set=gfetrack.training.steps=60", under=inside).stderr
    first, second = told.split("ended with 1\n")
    assert "A disk is full" in first and "resuming from step" in second and "train@gfetrack: done" in second
