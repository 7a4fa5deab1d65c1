"""GFETrack trains again on two nodes while things break, and must end as the unbroken run did."""

import shutil
import signal

import pytest

pytestmark = pytest.mark.flow

TRAIN = ("stage", "train@gfetrack")
STEPS_BETWEEN = 10


def worker_dies(rig, driver, on="node"):
    rig.worker(on).kill()


def other_worker_dies(rig, driver):
    worker_dies(rig, driver, "head")


def worker_hangs(rig, driver):
    rig.worker("node").send_signal(signal.SIGSTOP)


def node_dies(rig, driver):
    rig.node.kill()
    rig.node.start()


def driver_dies(rig, driver):
    rig.told += rig.kill_driver(driver)
    return rig.start(*TRAIN)


def s3_and_mlflow_are_away(rig, driver):
    rig.away(["s3", "mlflow"], 30)


def s3_is_away(rig, driver):
    rig.away(["s3"], 30)


def mlflow_is_away(rig, driver):
    rig.away(["mlflow"], 30)


def database_is_away(rig, driver):
    rig.away(["postgres"], 30)


ALONE = (
    *(worker_dies, other_worker_dies, worker_hangs, node_dies, driver_dies),
    *(s3_is_away, mlflow_is_away, database_is_away),
)
EACH_KIND = [worker_hangs, node_dies, driver_dies, s3_and_mlflow_are_away]


@pytest.fixture
def again(rig, unbroken, stage_runs):
    """Yields the training's process. Then checks its outputs, and its record in MLflow."""
    file, before = rig.shell.folder / "params.yaml", len(stage_runs("train@gfetrack")[1])
    params = file.read_text()
    file.write_text(params.replace("stall_minutes: 10.0", "stall_minutes: 0.5"))
    for output in unbroken.outputs:
        output.unlink()
    rig.told = ""
    yield rig.start(*TRAIN)
    file.write_text(params)
    assert {output: output.read_bytes() for output in unbroken.outputs} == unbroken.outputs
    client, runs = stage_runs("train@gfetrack")
    assert len(runs) == before + 1 and runs[0].info.status == "FINISHED" and not rig.checkpoints()
    assert [m.step for m in client.get_metric_history(runs[0].info.run_id, "loss")] == list(range(7, 141, 7))


def finish(rig, driver):
    rig.told += driver.communicate(timeout=600)[1]
    assert driver.returncode == 0, rig.told


@pytest.mark.parametrize(
    "faults",
    [
        pytest.param(EACH_KIND, id="each_kind"),
        *(pytest.param([fault], id=fault.__name__, marks=pytest.mark.matrix) for fault in ALONE),
    ],
)
def test_faults_change_nothing(rig, again, faults):
    """Checkpoints follow each other closely, so a fault often strikes in the middle of one."""
    driver = again
    for fault in faults:
        rig.advance(driver, STEPS_BETWEEN)
        driver = fault(rig, driver) or driver
    finish(rig, driver)
    assert rig.told.count("resuming from step") >= sum("away" not in fault.__name__ for fault in faults)
    assert ("stalled for 0.5 min" in rig.told) >= (worker_hangs in faults)


@pytest.mark.matrix
def test_s3_is_away_while_the_workers_start_with_empty_caches(rig, again):
    assert "train@gfetrack: started\n" in again.stderr
    rig.node.kill()
    for cache in rig.node.shell.folder.glob("*/"):
        shutil.rmtree(cache)
    rig.node.start()
    rig.away(["s3"], 30)
    finish(rig, again)


@pytest.mark.matrix
def test_a_node_that_stays_away_ends_the_run_and_the_next_resumes(rig, again):
    rig.advance(again, STEPS_BETWEEN)
    rig.node.kill()
    message = again.communicate(timeout=600)[1]
    assert "waiting up to 0.5 min for nodes" in message and "Too few nodes are left" in message
    rig.node.start()
    finish(rig, rig.start(*TRAIN))
    assert "resuming from step" in rig.told
