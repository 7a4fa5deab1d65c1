import torch

from tracking.fqtrack.network import EMA, label_map, read_memory
from tracking.nn.head import Cells


def test_ema_follows_its_equations_group_by_group():
    torch.manual_seed(0)
    ema, features = EMA(12, 3), torch.randn(1, 12, 5, 7)
    torch.nn.init.normal_(ema.norm.bias)
    for x, found in zip(features.split(4, dim=1), ema(features).split(4, dim=1), strict=True):
        rows, columns = ema.across(x.mean(3, keepdim=True)), ema.across(x.mean(2, keepdim=True))
        [u], [v] = ema.norm(x * rows.sigmoid() * columns.sigmoid()), ema.local(x)
        p, q = ema.norm.bias.softmax(0), v.mean((1, 2)).softmax(0)
        torch.testing.assert_close(found, x * sum(p[c] * v[c] + q[c] * u[c] for c in range(4)).sigmoid())


def test_the_read_is_attention_and_ignores_the_memorys_order_and_copies():
    torch.manual_seed(0)
    memory, query = torch.randn(2, 10, 16), torch.randn(2, 6, 16)
    expected = (query @ memory.mT / 4).softmax(-1) @ memory
    for same in (memory, memory.flip(1), memory.repeat(1, 2, 1)):
        torch.testing.assert_close(read_memory(same, query), expected)


def test_the_label_map_is_the_share_of_each_cell_that_the_box_covers():
    assert label_map(torch.tensor([[4.0, 8, 12, 2]]), 3)[0, 0].tolist() == [
        [0] * 3,
        [1 / 8, 1 / 4, 0],
        [0] * 3,
    ]


def test_exact_distances_decode_to_the_box_and_cost_nothing():
    box, zeros = torch.tensor([[10.0, 6, 30, 40]]), torch.zeros(1, 8, 8)
    near = Cells(zeros, zeros, zeros).points() - box[0, :2]
    cells = Cells(zeros, zeros, torch.cat([near, box[0, 2:] - near], dim=-1)[None])
    torch.testing.assert_close(cells.decode()[1], box.expand(1, 8, 8, 4))
    assert cells.losses(box, torch.tensor([True]))["box"].abs() < 1e-6
    negative = cells._replace(distances=torch.ones(1, 8, 8, 4)).losses(box, torch.tensor([False]))
    assert negative["box"] == 0 and negative["focal"] > 0
