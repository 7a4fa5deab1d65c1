"""GFETrack's attentions, rearranged for an exported graph. They take one sample, and don't train."""

import math

import torch
from torch import Tensor, nn

from tracking.gfetrack.attention import ECA, FSA


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight))
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


class FoldedFSA(nn.Module):
    """Tokens meet only through heads × features summaries. So Ω joins the query's projection, and the value's
    and the output's are applied to the summaries, in place of every token."""

    def __init__(self, fsa: FSA) -> None:
        super().__init__()
        own, omega = fsa.projections, fsa.omega
        self.heads, (self.features, depth) = own.heads, omega.shape
        scale, per_head = depth**-0.25, torch.block_diag(*[omega] * own.heads)
        self.query = _linear(scale * per_head @ own.query.weight, scale * per_head @ own.query.bias)
        self.key = _linear(scale * own.key.weight, scale * own.key.bias)
        self.omega = nn.Buffer(omega.T.clone())
        self.value = nn.Buffer(own.value.weight.unflatten(0, (own.heads, depth)).mT.contiguous())
        self.out = nn.Buffer(own.out.weight.T.unflatten(0, (own.heads, depth)).contiguous())
        self.bias = nn.Buffer(own.out(own.value.bias))  # Both softmaxes sum to 1.
        self.norm = fsa.norm

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        placed, count = x + code, x.shape[1]
        k = self.key(placed).reshape(count * self.heads, -1)
        keys = (k @ self.omega - (k * k).sum(dim=1, keepdim=True) / 2).reshape(count, -1).T
        most = keys.amax(dim=1, keepdim=True)
        weights = (keys - most).exp()
        total = weights.sum(dim=1, keepdim=True)
        summaries = (weights @ x[0] / total).reshape(self.heads, self.features, -1) @ self.value @ self.out
        shares = (self.query(placed) + (most + total.log()).T).reshape(-1, self.features).softmax(dim=1)
        return self.norm(x + shares.reshape(1, count, -1) @ summaries.flatten(0, 1) + self.bias)


class FoldedECA(nn.Module):
    """Sums the attention weights by a matrix product, which the runtimes do much faster than a mean."""

    def __init__(self, eca: ECA) -> None:
        super().__init__()
        self.eca, query = eca, eca.projections.query
        scale = 1 / math.sqrt(query.out_features // eca.projections.heads)
        eca.projections.query = _linear(scale * query.weight, scale * query.bias)

    def forward(self, x: Tensor, x_code: Tensor, y: Tensor, y_code: Tensor) -> Tensor:
        eca, settings = self.eca, self.eca.settings
        q, k, v = eca.projections.split(x + x_code, y + y_code, y)
        weights = (q @ k.mT).softmax(dim=-1)
        _, heads, count, _ = weights.shape
        attended = (torch.full((1, heads, 1, count), 1 / (heads * count)) @ weights).sum(dim=1)
        least, most = attended.aminmax(dim=-1, keepdim=True)
        boosted = (attended - least) / (most - least + 1e-8) > settings.eca_threshold
        gains = torch.where(boosted, settings.eca_rate, 1.0)[..., None]
        x = eca.norm_attention(x + eca.projections.join(weights @ (gains * v)))
        return eca.norm_output(x + eca.feed_forward(x))
