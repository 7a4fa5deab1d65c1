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


WITH_WORKERS_THAT_DIE = """
import os, sys, types
from pipelines.services import environment, processes
environment.quieten()
from pipelines.cluster import admission
from pipelines.compute.mapping import map_items
from pipelines.services import ray_runtime
from pipelines.workspace.params import AllParams

try:
    os.environ["PYTHONPATH"], admission.ANSWER_SECONDS = sys.argv[1], 5
    ray_runtime.start()
    job = types.SimpleNamespace(stop=processes.Stop(), advance=lambda *_: 0, name="map", params=AllParams())
    admission.expect_a_worker(job.stop)
    map_items(job, abs, [1], [1], "Failed")
except Exception as error:
    print(error)
finally:
    processes.leave(0)
"""


@pytest.mark.slow
def test_workers_that_cant_start_end_the_run_with_a_message(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif any('default_worker' in word for word in sys.orig_argv): os._exit(1)"
    )
    command = [sys.executable, "-c", WITH_WORKERS_THAT_DIE, tmp_path]
    assert "can't start a worker process" in subprocess.check_output(command, text=True, timeout=100)
