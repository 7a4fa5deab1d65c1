from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from tracking import presets, trackers
from tracking.config import Schedule
from tracking.errors import UserError
from tracking.fqtrack import metricnet
from tracking.fqtrack.config import MetricModel
from tracking.loading import TorchRun
from tracking.sampling.mixture import Mixture
from tracking.training import conditions, optimiser
from tracking.training.loop import Training

TASKS = {
    name: partial(trackers.module(name, "training").task, presets.settings("small", name))
    for name in trackers.TRACKERS
} | {"metricnet": partial(metricnet.task, MetricModel(), Mixture([]))}


@pytest.mark.parametrize("name", TASKS)
def test_a_resumed_training_equals_an_unbroken_one(name, mixture, tmp_path):
    new = partial(Training, TASKS[name], mixture, mixture, Schedule(steps=4, batch=2), 0, "cpu")
    unbroken, stopped, resumed = new(), new(), new()
    list(unbroken.run())
    steps = stopped.run()
    next(steps), next(steps)
    stopped.save_checkpoint(tmp_path / "checkpoint")
    resumed.load_checkpoint(tmp_path / "checkpoint")
    list(resumed.run())
    assert resumed.safetensors() == unbroken.safetensors()
    assert resumed.curve == unbroken.curve


@pytest.mark.parametrize("name", TASKS)
def test_every_weight_learns_and_one_batch_is_overfitted(name, mixture):
    def task():
        whole = TASKS[name]()
        fixed = [whole.sample(np.random.default_rng(seed), mixture) for seed in (1, 2)]
        return replace(whole, sample=lambda *_: fixed.append(fixed.pop(0)) or fixed[0])

    training = Training(task, None, None, Schedule(steps=40, batch=2), 0, "cpu")
    list(training.run())
    assert training.curve[-1]["loss"] < 0.4 * training.curve[0]["loss"]
    assert all(weight.grad is not None for weight in training.weights)


@pytest.mark.parametrize("name", trackers.TRACKERS)
def test_saved_weights_and_references_encoded_one_by_one_give_the_trainings_outputs(name, mixture, tmp_path):
    training = Training(TASKS[name], mixture, None, Schedule(steps=1, batch=2), 0, "cpu")
    list(training.run())
    sample, head, outputs = training.task.sample(np.random.default_rng(0), mixture), training.network.head, []
    head.register_forward_hook(lambda *call: outputs.append(call[-1].detach()))
    training.network.eval()
    training.task.losses(default_collate([sample]))
    (tmp_path / "tracker.safetensors").write_bytes(training.safetensors())
    fresh = trackers.module(name, "network").networks(presets.settings("small", name))["tracker"]
    run = TorchRun({"tracker": fresh}, tmp_path, "cpu")
    if name == "fqtrack":
        frames = zip(sample["memory"][:, None], sample["labels"][:, None], strict=True)
        cached = np.stack([run("tracker.encode", *frame) for frame in frames], axis=1)
    else:
        cached = run("tracker.encode", sample["template"][None], sample["label"][None])
    found = run("tracker.locate", cached, sample["search"][None])
    torch.testing.assert_close(tuple(map(torch.tensor, found)), head.decode(outputs[0]), atol=1e-3, rtol=1e-3)


def test_weights_record_every_condition_that_they_were_trained_under(mixture, tmp_path):
    def trained(micro_batch):
        schedule = Schedule(steps=2, batch=4, micro_batch=micro_batch)
        return Training(TASKS["metricnet"], mixture, None, schedule, 0, "cpu")

    def are_deterministic(training):
        (tmp_path / "weights").write_bytes(training.safetensors())
        return conditions.are_deterministic([conditions.read(tmp_path / "weights")])

    first, second = trained(None), trained(2)
    first.save_checkpoint(tmp_path / "checkpoint")
    second.load_checkpoint(tmp_path / "checkpoint")
    assert are_deterministic(first) and not are_deterministic(second)


def test_a_training_that_diverges_stops_with_its_weights_finite(mixture):
    def task():
        whole = TASKS["metricnet"]()
        return replace(whole, losses=lambda batch: {"nan": whole.losses(batch)["other"] * torch.nan})

    training = Training(task, mixture, None, Schedule(steps=3, batch=2), 0, "cpu")
    with pytest.raises(UserError, match="diverged"):
        list(training.run())
    assert all(weight.isfinite().all() for weight in training.weights)


def test_moments_that_were_saved_in_another_layout_resume_the_same():
    def resumed(layout):
        torch.manual_seed(0)
        weight, (first, second) = torch.nn.Parameter(torch.randn(4, 4, 3, 3)), torch.randn(2, 4, 4, 3, 3)
        adam = optimiser.create([weight], set(), Schedule())
        weight.grad = first
        adam.step()
        for name in ("exp_avg", "exp_avg_sq"):
            adam.state[weight][name] = adam.state[weight][name].contiguous(memory_format=layout)
        optimiser.align(adam)
        weight.grad = second
        adam.step()
        return weight

    assert torch.equal(resumed(torch.channels_last), resumed(torch.contiguous_format))
