import torch

from tracking.fqtrack.network import EMA, read_memory
from tracking.nn.matching import label_map


def test_ema_follows_its_equations_group_by_group():
    torch.manual_seed(0)
    ema, features = EMA(12, 3), torch.randn(1, 12, 5, 7)
    torch.nn.init.normal_(ema.norm.bias)
    for x, found in zip(features.split(4, dim=1), ema(features).split(4, dim=1), strict=True):
        rows, columns = ema.across(x.mean(3, keepdim=True)), ema.across(x.mean(2, keepdim=True))
        [u], [v] = ema.norm(x * rows.sigmoid() * columns.sigmoid()), ema.local(x)
        p, q = ema.norm.bias.softmax(0), v.mean((1, 2)).softmax(0)
        torch.testing.assert_close(found, x * sum(p[c] * v[c] + q[c] * u[c] for c in range(4)).sigmoid())


def test_ema_treats_groups_alike_and_halves_its_input_without_weights():
    ema, features = EMA(8, 2), torch.randn(2, 8, 5, 5)
    torch.testing.assert_close(ema(features.roll(4, 1)), ema(features).roll(4, 1))
    for weight in ema.parameters():
        torch.nn.init.zeros_(weight)
    torch.testing.assert_close(ema(features), features / 2)


def test_the_read_is_attention_and_ignores_the_memorys_order_and_copies():
    torch.manual_seed(0)
    memory, query = torch.randn(2, 10, 16), torch.randn(2, 6, 16)
    expected = (query @ memory.mT / 4).softmax(-1) @ memory
    for same in (memory, memory.flip(1), memory.repeat(1, 2, 1)):
        torch.testing.assert_close(read_memory(same, query), expected)
    torch.testing.assert_close(read_memory(torch.ones(2, 10, 16), query), torch.ones(2, 6, 16))


def test_the_label_map_is_the_share_of_each_cell_that_the_box_covers():
    assert label_map(torch.tensor([[4.0, 8, 12, 2]]), 3, 8)[0, 0].tolist() == [
        [0] * 3,
        [1 / 8, 1 / 4, 0],
        [0] * 3,
    ]
