import multiprocessing
import time

import pytest

from pipelines.compute import shelf
from pipelines.compute.checkpoints import KEPT, Checkpoints
from tracking.store.places import Remote, Server

SIZE = 8 << 20


@pytest.fixture(params=["disk", "s3"])
def checkpoints(request, tmp_path):
    if request.param == "disk":
        return Checkpoints(tmp_path / "own")
    path = request.getfixturevalue("bucket").removeprefix("s3://")
    return Checkpoints(Remote(Server("s3", {}, tmp_path, 0), f"{path}/own"))


def test_a_kill_in_the_middle_of_a_checkpoint_leaves_the_last_one_whole(checkpoints):
    program = "for step in range(1, 255): checkpoints.write(step, memoryview(bytes([step]) * size))"
    arguments = (program, {"checkpoints": checkpoints, "size": SIZE})
    (writer := multiprocessing.get_context("spawn").Process(target=exec, args=arguments)).start()
    while max(checkpoints.steps(), default=0) < 4:
        assert writer.is_alive()
        time.sleep(0.05)
    writer.kill()
    writer.join()
    assert len(steps := checkpoints.steps()) <= KEPT + 1
    assert all(checkpoints.read(step) == bytes([step]) * SIZE for step in steps)
    checkpoints.write(300, memoryview(b"next"))
    assert len(shelf.listing(checkpoints.folder)) == KEPT
