import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import tracking
from benchmarks.untrained import write_untrained
from tracking import bundle, lockstep, presets, trackers
from tracking.loading import TorchRun, open_bundle
from tracking.scoring.runs import one_pass

pytestmark = pytest.mark.gpu


@pytest.fixture(
    scope="module", params=[(p, t) for p in ("small", "paper") for t in trackers.TRACKERS], ids=str
)
def folder(request, tmp_path_factory):
    """A bundle with random weights. Rounding could flip ECA's threshold, so it boosts nothing."""
    preset, name = request.param
    settings = presets.settings(preset, name, model={"eca_rate": 1.0} if name == "gfetrack" else {})
    return write_untrained(tmp_path_factory.mktemp(name), name, settings)


def test_every_call_of_a_tracker_gives_what_the_cpu_does(folder, sequences, exact_float32):
    name, settings = bundle.read(folder)
    networks = trackers.module(name, "network").networks
    cpu, gpu = (TorchRun(networks(settings), folder, device) for device in ("cpu", "cuda"))
    calls = []

    def recording(*call):
        calls.append((call, gpu(*call)))
        return calls[-1][1]

    one_pass(trackers.module(name, "tracker").create(settings, recording), sequences[0])
    for (method, *inputs), found in calls[:3] + calls[-10:]:
        found = found if isinstance(found, tuple) else np.asarray(found)
        torch.testing.assert_close(found, cpu(method, *map(np.asarray, inputs)), atol=2e-3, rtol=2e-3)


def test_threads_with_networks_of_their_own_or_shared_track_as_one_does(folder, sequences, exact_float32):
    shared = tracking.load(folder)
    expected = [one_pass(tracking.load(folder), sequence).boxes for sequence in sequences]

    def track(turn):
        return one_pass(copy.copy(shared) if turn < 2 else tracking.load(folder), sequences[turn % 2]).boxes

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(track, range(4))), expected * 2, atol=0.01)


def test_sequences_in_one_batch_start_as_they_do_alone(folder, sequences, exact_float32):
    """Only the start, because random weights make much of a rounding."""
    create, run = open_bundle(folder)
    alone = [one_pass(create(run), sequence).boxes for sequence in sequences]
    together = lockstep.all_of(run, lambda own, one: one_pass(create(own), one).boxes, sequences * 2)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(np.array(together)[:, :3], np.array(alone * 2)[:, :3], atol=0.05)
