from functools import partial

import pytest
import torch

from tracking.config import Head, Model, Schedule
from tracking.nn import heads
from tracking.training.loop import Training
from tracking.training.optimiser import rate_at
from tracking.training.task import Task


def test_the_papers_rates(paper):
    fqtrack, epoch = paper("fqtrack").training, 300_000 / 64
    rates = [rate_at(round(epochs * epoch), fqtrack) for epochs in (0, 0.5, 1, 10.5, 20)]
    assert rates == pytest.approx([0.01, 0.045, 0.08, 0.04, 1e-6], rel=2e-3)
    steps = (0, 599_999, 600_000, 999_999)
    assert [rate_at(step, paper("gfetrack").training) for step in steps] == pytest.approx(
        [1e-4] * 2 + [1e-5] * 2
    )


def toy_task(kind):
    """Samples hold very unequal numbers of cells on the target, and often none."""
    head = heads.create(4, Model(search_size=64, head=Head(kind=kind, width=8)))

    def sample(rng, _data):
        features, box = rng.normal(size=(4, 8, 8)), rng.uniform(4, 32, 4)
        return {"features": features.astype("f"), "box": box.astype("f"), "positive": rng.random() < 0.5}

    def losses(batch):
        head.eval()  # Batch norm would see other statistics.
        return head.losses(head(batch["features"]), batch["box"], batch["positive"])

    first, *_, last = head.parameters()
    return Task(
        head, sample, losses, lambda b: head.counts(b["box"], b["positive"]), slow=[last], late=[first]
    )


def toy_training(kind, **changes):
    schedule = Schedule(steps=6, batch=7, optimiser="sgd", rate=0.01, mixed_precision=False, **changes)
    return Training(partial(toy_task, kind), None, None, schedule, 0, "cpu")


@pytest.mark.parametrize("kind", heads.HEADS)
def test_micro_batches_add_up_to_the_whole_batch(kind):
    whole, parted = toy_training(kind), toy_training(kind, micro_batch=2)
    list(whole.run()), list(parted.run())
    torch.testing.assert_close(parted.weights, whole.weights)
    assert parted.curve[-1] == pytest.approx(whole.curve[-1], rel=1e-4)


def test_late_weights_wait_and_a_resume_where_they_thaw_changes_nothing(tmp_path):
    stopped, resumed = (toy_training("dense", unfreeze_at=0.5) for _ in range(2))
    [late], steps = stopped.task.late, stopped.run()
    start = late.clone()
    next(steps), next(steps), next(steps)
    assert late.equal(start)
    stopped.save_checkpoint(tmp_path / "checkpoint")
    resumed.load_checkpoint(tmp_path / "checkpoint")
    list(steps), list(resumed.run())
    assert not late.equal(start)
    assert resumed.safetensors() == stopped.safetensors()
    rates = {group["lr"] for group in stopped.optimiser.param_groups}
    assert min(rates) == pytest.approx(0.1 * max(rates))
