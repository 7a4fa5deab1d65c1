import math

import pytest
import torch

from tracking.config import Head, Model
from tracking.nn import heads
from tracking.nn.heads.dense import centreness

BOX = torch.tensor([[10.0, 6, 30, 40]])
YES, NO = torch.tensor([True]), torch.tensor([False])


def head(kind):
    return heads.create(8, Model(search_size=64, head=Head(kind=kind, width=8)))


@pytest.mark.parametrize("kind", ["dense", "towers"])
def test_true_distances_decode_to_the_box_and_cost_nothing(kind):
    distances, inside, _ = head(kind).targets(BOX, YES)
    out = torch.cat([torch.zeros(1, 8, 8, 2), distances], dim=-1)
    torch.testing.assert_close(head(kind).decode(out)[1], BOX.expand(1, 8, 8, 4))
    assert head(kind).losses(out, BOX, YES)["box"].abs() < 1e-5
    assert inside[0].nonzero().tolist() == [[row, column] for row in range(1, 6) for column in range(1, 5)]
    assert centreness(torch.tensor([[3.0, 5, 3, 5], [1, 5, 4, 5]])).tolist() == [1, 0.5]


def test_the_mlp_heads_labels_and_losses_worked_out_by_hand():
    mlp = head("mlp")
    assert mlp.on_target(BOX, YES)[0].nonzero().tolist() == [[r, c] for r in range(1, 6) for c in range(2, 5)]
    for speck, cell in (([9.0, 9, 1, 1], [2, 2]), ([70.0, -9, 1, 1], [0, 7])):
        assert mlp.on_target(torch.tensor([speck]), YES)[0].nonzero().tolist() == [cell]
    out = (torch.tensor([0, 0, 25, 26, 15, 40]) / 64).expand(1, 8, 8, 6)  # Half as wide as the truth.
    torch.testing.assert_close(mlp.decode(out)[1][0, 0, 0], torch.tensor([17.5, 6, 15, 40]))
    expected = {"class": 8.3 * math.log(2), "l1": 5 * 15 / 64, "giou": 2 * 0.5}
    assert {name: loss.item() for name, loss in mlp.losses(out, BOX, YES).items()} == pytest.approx(expected)


@pytest.mark.parametrize("kind", heads.HEADS)
def test_negative_pairs_have_a_finite_loss_and_none_for_the_box(kind):
    its = head(kind)
    losses = its.losses(its(torch.randn(1, 8, 8, 8)), BOX, NO)
    assert all(loss == 0 if name in ("box", "l1", "giou") else 0 < loss < 99 for name, loss in losses.items())
