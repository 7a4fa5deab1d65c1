import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.flow

ON_A_DECLARED_GPU = """
import functools, json, os, traceback, types
from pipelines.services import environment, processes
environment.quieten()
import ray
from pipelines.compute.mapping import map_items
from pipelines.services import ray_runtime
from pipelines.workspace.params import AllParams

def where(item):
    return item, os.getpid(), bool(ray.get_gpu_ids())

try:
    ray.init = functools.partial(ray.init, num_gpus=1)
    ray_runtime.start()
    job = types.SimpleNamespace(stop=processes.Stop(), advance=lambda *_: 0, name="map", params=AllParams())
    found = [map_items(job, where, range(12), [1] * 12, "Failed", networks) for networks in (True, False)]
    print("found", json.dumps(found))
    try:
        map_items(job, os._exit, [1], [1], "Failed")
    except ray.exceptions.RayError:
        print("gave up on an item that kills its worker")
except Exception:
    traceback.print_exc()
finally:
    processes.leave(0)
"""


@pytest.mark.slow
def test_networks_get_a_share_of_a_gpu_in_processes_that_last_and_other_work_gets_none():
    result = subprocess.run(
        [sys.executable, "-c", ON_A_DECLARED_GPU], capture_output=True, text=True, timeout=300
    )
    assert "found [" in result.stdout, result.stderr
    assert "gave up" in result.stdout, result.stderr
    networks, other = json.loads(result.stdout.split("found ")[1].splitlines()[0])
    items, processes, on_gpu = zip(*networks, strict=True)
    assert items == tuple(range(12)) and len(set(processes)) <= 4 and all(on_gpu)
    assert not any(on_gpu for *_, on_gpu in other)
