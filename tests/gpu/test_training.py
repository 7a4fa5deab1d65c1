from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from tracking import presets, trackers
from tracking.config import Schedule
from tracking.fqtrack import evaluator, metricnet
from tracking.fqtrack.gate import CUES
from tracking.nn import replay
from tracking.training.feed import Feed
from tracking.training.loop import Training

pytestmark = pytest.mark.gpu


@pytest.fixture(params=["small", "paper"])
def preset(request):
    return request.param


@pytest.fixture(params=[*trackers.TRACKERS, "metricnet", "evaluator"])
def model(request, preset, mixture):
    """A function that makes the task, and its data."""
    fqtrack = presets.settings(preset, "fqtrack")
    if request.param == "metricnet":
        return partial(metricnet.task, fqtrack.metricnet.model, mixture, download=False), mixture
    if request.param == "evaluator":
        rng, cells = np.random.default_rng(0), fqtrack.model.cells
        record = {"cues": rng.random((99, CUES), "f"), "response": rng.random((99, cells, cells), "f")}
        labels = {"overlap": rng.integers(2, size=99), "age": np.arange(1, 100)}
        histories = evaluator.Histories.of(record | labels, fqtrack.evaluator)
        return partial(evaluator.task, fqtrack.evaluator, histories), histories
    settings = presets.settings(preset, request.param)
    return partial(trackers.module(request.param, "training").task, settings, download=False), mixture


def test_one_batch_is_overfitted_in_bfloat16_and_every_weight_gets_a_gradient(model, preset):
    new_task, data = model

    def task():
        whole = new_task()
        fixed = [whole.sample(np.random.default_rng(seed), data) for seed in range(4)]
        return replace(whole, sample=lambda *_: fixed.append(fixed.pop(0)) or fixed[0])

    rate = 1e-2 if new_task.func is evaluator.task else 5e-4 if preset == "paper" else 2e-3
    training = Training(task, None, None, Schedule(steps=80, batch=4, rate=rate, unfreeze_at=0.5), 0, "cuda")
    list(training.run())
    assert training.bfloat16 and training.curve[-1]["loss"] < 0.5 * training.curve[0]["loss"]
    assert all(weight.grad is not None for weight in training.weights)


def test_losses_and_gradients_never_wait_for_the_gpu(model):
    new_task, data = model
    task = new_task()
    torch.nn.ModuleList(filter(None, [task.network, task.scaffold])).cuda()
    [batch] = Feed(lambda rng: task.sample(rng, data), 0, 0, range(2)).batches(range(1), torch.device("cuda"))
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = sum(task.losses(batch).values())
        loss.backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


def test_a_training_with_feeders_resumes_as_one_without_goes_on(model, exact_float32, tmp_path):
    new_task, data = model
    schedule = Schedule(steps=3, batch=4, micro_batch=2, optimiser="sgd", rate=1e-5, mixed_precision=False)
    new = partial(Training, new_task, data, None, schedule, 0, "cuda")
    unbroken, resumed = new(), new(feeders=2)
    steps = unbroken.run()
    next(steps), next(steps)
    unbroken.save_checkpoint(tmp_path / "checkpoint")
    resumed.load_checkpoint(tmp_path / "checkpoint")
    assert list(resumed.run()) == [pytest.approx(point, rel=1e-2) for point in steps]
    torch.testing.assert_close(resumed.weights, unbroken.weights, atol=1e-5, rtol=1e-4)


def test_replayed_steps_equal_plain_ones_across_the_unfreezing(model, exact_float32, monkeypatch):
    new_task, data = model
    schedule = Schedule(
        steps=6, batch=5, micro_batch=3, optimiser="sgd", rate=1e-5, unfreeze_at=0.5, mixed_precision=False
    )
    replayed = Training(new_task, data, None, schedule, 0, "cuda")
    monkeypatch.setenv(replay.SWITCH, "0")
    plain = Training(new_task, data, None, schedule, 0, "cuda")
    assert list(replayed.run()) == [pytest.approx(point, rel=1e-2) for point in plain.run()]
    torch.testing.assert_close(
        replayed.modules.state_dict(), plain.modules.state_dict(), atol=1e-3, rtol=1e-2
    )
