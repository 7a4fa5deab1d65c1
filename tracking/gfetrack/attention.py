"""GFETrack's two attentions. Tokens are N×count×width."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, scaled_dot_product_attention

from tracking.gfetrack.config import GFEModel


def positional_code(cells: int, width: int) -> Tensor:
    """Sines and cosines of the row, then of the column, for a square grid flattened row by row."""
    angles = 2 * math.pi * torch.arange(1, cells + 1) / cells
    phases = angles[:, None] / 10000 ** (torch.arange(width // 4) / (width // 4))
    axis = torch.stack([phases.sin(), phases.cos()], dim=-1).flatten(1)
    return torch.cat([axis.repeat_interleave(cells, dim=0), axis.repeat(cells, 1)], dim=1)


def orthogonal_features(count: int, width: int) -> Tensor:
    """FAVOR+'s Ω: rows that are orthogonal within each block, and as long as Gaussian vectors."""
    q, r = torch.linalg.qr(torch.randn(math.ceil(count / width), width, width))
    blocks = q * r.diagonal(dim1=1, dim2=2).sign()[:, None]
    return blocks.flatten(0, 1)[:count] * torch.randn(count, width).norm(dim=1, keepdim=True)


def fast_attention(q: Tensor, k: Tensor, v: Tensor, omega: Tensor) -> Tensor:
    """FAVOR+ in linear time, arranged as two softmaxes so that nothing overflows and no ε is needed."""
    q, k = (x / x.shape[-1] ** 0.25 for x in (q, k))
    keys = k @ omega.T - k.square().sum(dim=-1, keepdim=True) / 2
    summaries = keys.softmax(dim=-2).mT @ v
    return (q @ omega.T + keys.logsumexp(dim=-2, keepdim=True)).softmax(dim=-1) @ summaries


def enhanced_attention(q: Tensor, k: Tensor, v: Tensor, settings: GFEModel, drop: float = 0.0) -> Tensor:
    if not settings.eca or settings.eca_mode == "elementwise":
        out = scaled_dot_product_attention(q, k, v, dropout_p=drop)
        return (
            torch.where(out > settings.eca_threshold, settings.eca_rate * out, out) if settings.eca else out
        )
    weights = (q / math.sqrt(q.shape[-1]) @ k.mT).softmax(dim=-1)
    attended = weights.detach().mean(dim=(1, 2), dtype=torch.float32)
    least, most = attended.aminmax(dim=-1, keepdim=True)
    boosted = (attended - least) / (most - least + 1e-8) > settings.eca_threshold
    return dropout(weights, drop) @ torch.where(boosted[:, None, :, None], settings.eca_rate * v, v)


class Projections(nn.Module):
    def __init__(self, settings: GFEModel) -> None:
        super().__init__()
        self.heads = settings.heads
        self.query, self.key, self.value, self.out = (
            nn.Linear(settings.width, settings.width) for _ in range(4)
        )
        for layer in (self.query, self.value, self.out, *([] if settings.matched_start else [self.key])):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
        if settings.matched_start:
            self.key.load_state_dict(self.query.state_dict())
        self.dropout = nn.Dropout(settings.dropout)

    @property
    def drop(self) -> float:
        """The dropout on attention weights."""
        return self.dropout.p if self.training else 0.0

    def split(self, queries: Tensor, keys: Tensor, values: Tensor) -> list[Tensor]:
        projected = (self.query(queries), self.key(keys), self.value(values))
        return [x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in projected]

    def join(self, heads: Tensor) -> Tensor:
        return self.dropout(self.out(heads.transpose(1, 2).flatten(2)))


class FSA(nn.Module):
    """Fast self-attention. The network learns with its own Ω, so Ω is saved and never redrawn."""

    omega: Tensor

    def __init__(self, settings: GFEModel) -> None:
        super().__init__()
        self.fast = settings.fsa
        self.projections = Projections(settings)
        self.norm = nn.LayerNorm(settings.width)
        self.register_buffer(
            "omega", orthogonal_features(settings.fsa_features, settings.width // settings.heads)
        )

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        placed = x + code
        q, k, v = self.projections.split(placed, placed, x)
        if self.fast:
            with torch.autocast(x.device.type, enabled=False):
                attended = fast_attention(q.float(), k.float(), v.float(), self.omega)
        else:
            attended = scaled_dot_product_attention(q, k, v, dropout_p=self.projections.drop)
        return self.norm(x + self.projections.join(attended))


class ECA(nn.Module):
    """Enhanced cross-attention from x to y, then a feed-forward network."""

    def __init__(self, settings: GFEModel) -> None:
        super().__init__()
        self.settings = settings
        self.projections = Projections(settings)
        widen, narrow = nn.Linear(settings.width, settings.hidden), nn.Linear(settings.hidden, settings.width)
        for layer in () if settings.matched_start else (widen, narrow):
            nn.init.xavier_uniform_(layer.weight)
        self.feed_forward = nn.Sequential(
            widen, nn.ReLU(), nn.Dropout(settings.dropout), narrow, nn.Dropout(settings.dropout)
        )
        self.norm_attention, self.norm_output = nn.LayerNorm(settings.width), nn.LayerNorm(settings.width)

    def forward(self, x: Tensor, x_code: Tensor, y: Tensor, y_code: Tensor) -> Tensor:
        q, k, v = self.projections.split(x + x_code, y + y_code, y)
        attended = enhanced_attention(q, k, v, self.settings, self.projections.drop)
        x = self.norm_attention(x + self.projections.join(attended))
        return self.norm_output(x + self.feed_forward(x))
