import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from tracking.gfetrack.attention import enhanced_attention, fast_attention, orthogonal_features
from tracking.gfetrack.config import GFEModel


@pytest.fixture
def qkv():
    torch.manual_seed(0)
    q, k, v = torch.randn(3, 2, 1, 64, 32, dtype=torch.float64)
    return q / 4, k / 4, v


def test_the_stable_form_equals_the_definition(qkv):
    (q, k, v), omega = qkv, orthogonal_features(8, 32).double()
    fq, fk = (
        (x @ omega.T - x.square().sum(-1, keepdim=True) / 2).exp() for x in (q / 32**0.25, k / 32**0.25)
    )
    expected = fq @ (fk.mT @ v) / (fq @ fk.sum(-2)[..., None])
    torch.testing.assert_close(fast_attention(q, k, v, omega), expected, rtol=0, atol=1e-12)
    assert fast_attention(1000 * q, 1000 * k, v, omega).isfinite().all()


def test_constant_values_come_back(qkv):
    q, k, v = qkv
    torch.testing.assert_close(
        fast_attention(q, k, v * 0 + 3, orthogonal_features(8, 32).double()), v * 0 + 3
    )


def test_the_features_are_orthogonal_in_blocks_and_estimate_the_softmax_kernel(qkv):
    omega = orthogonal_features(32 * 2000, 32).double()
    products = omega[32:64] @ omega[32:64].T
    torch.testing.assert_close(products, products.diag().diag(), rtol=0, atol=1e-4)
    q, k = (x[0, 0, :4] / 32**0.25 for x in qkv[:2])
    fq, fk = ((x @ omega.T - x.square().sum(-1, keepdim=True) / 2).exp() for x in (q, k))
    torch.testing.assert_close(fq @ fk.T / len(omega), (q @ k.T).exp(), rtol=0.02, atol=0)


def test_many_features_approach_softmax_attention(qkv):
    exact = scaled_dot_product_attention(*qkv)
    error = fast_attention(*qkv, orthogonal_features(4096, 32).double()) - exact
    assert error.norm() / exact.norm() < 0.02


@pytest.mark.parametrize("mode", ["position", "elementwise"])
def test_a_rate_of_one_is_plain_attention(qkv, mode):
    found = enhanced_attention(*qkv, GFEModel(eca_rate=1, eca_mode=mode))
    torch.testing.assert_close(found, scaled_dot_product_attention(*qkv))


def test_a_dominant_key_is_boosted_in_its_own_sample_only(qkv):
    q, k, v = torch.ones_like(qkv[0]), torch.zeros_like(qkv[1]), qkv[2]
    k[0, :, 5] = 10
    dominated, uniform = enhanced_attention(q, k, v, GFEModel())
    torch.testing.assert_close(dominated[0, 0], 1.3 * v[0, 0, 5])
    torch.testing.assert_close(uniform[0, 0], v[1, 0].mean(0))
