import threading
import time
from collections import deque

import numpy as np
import pytest
import torch

from tracking import lockstep, trackers
from tracking.datasets import generated
from tracking.errors import UserError
from tracking.loading import open_bundle
from tracking.runtimes.on_torch import OnDevice
from tracking.scoring.runs import one_pass


@pytest.mark.parametrize("name", trackers.TRACKERS)
def test_sequences_of_any_length_are_tracked_together_as_they_are_alone(name, untrained, tmp_path):
    sequences = [generated.write_frames(tmp_path / str(n), n, seed=n) for n in (3, 6, 2, 5)]
    create, run = open_bundle(untrained[name], "cpu")
    searched = []

    def recording(method, *arrays):
        searched.extend([len(arrays[0])] * (method == "tracker.locate"))
        return run(method, *arrays)

    found = dict(lockstep.together(recording, lambda own, s: one_pass(create(own), s), sequences, 3))
    assert max(searched) == 3 and sum(searched) == 12
    for index, sequence in enumerate(sequences):
        np.testing.assert_allclose(found[index].boxes, one_pass(create(run), sequence).boxes, atol=0.05)


def test_batches_do_not_depend_on_timing_and_searches_stay_in_step():
    def batches(delays):
        def lane(run, item):
            for _ in range(2):
                time.sleep(delays[item])
                assert run("tracker.locate", np.array([item])) == -item
                for _ in range(item):
                    run("tracker.encode", np.array([item]))

        seen = []
        list(lockstep.together(lambda m, a: seen.append((m, a.tolist())) or -a, lane, range(3), 3))
        return seen

    frame = [("tracker.locate", [0, 1, 2]), ("tracker.encode", [1, 2]), ("tracker.encode", [2])]
    assert batches([0.02, 0.01, 0]) == batches([0, 0.01, 0.02]) == 2 * frame


@pytest.mark.parametrize("failing", ["lane", "network"])
def test_a_failure_is_raised_and_ends_every_thread(failing):
    def network(_method, array):
        if failing == "network":
            raise UserError(failing)
        return array

    def lane(run, item):
        while item or failing == "network":
            run("tracker.locate", np.zeros(1))
        raise UserError(failing)

    threads = set(threading.enumerate())
    with pytest.raises(UserError, match=failing):
        list(lockstep.together(network, lane, range(9), 3))
    assert set(threading.enumerate()) <= threads


def test_results_that_stay_on_a_device_are_stacked_joined_and_cut_as_arrays_are():
    arrays = list(np.random.default_rng(0).random((4, 1, 5, 3)))

    def batched(entries):
        memories = [np.stack(deque(entries[:2]), axis=1), np.stack(entries[2:], axis=1)]
        return np.concatenate(tuple(memories))[1:2]

    found = batched([OnDevice(torch.as_tensor(array)) for array in arrays])
    assert isinstance(found, OnDevice) and found.shape == (1, 2, 5, 3)
    np.testing.assert_array_equal(np.asarray(found), batched(arrays))
