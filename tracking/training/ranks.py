"""The processes that train one model together: those of PyTorch's process group, or just this one."""

import torch
from torch import Tensor, distributed, nn


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def own() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def own_slots(batch: int) -> range:
    """This process's samples of each batch."""
    return range(own(), batch, count())


def total(values: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each number's sum over the processes."""
    if count() == 1 or not values:
        return values
    joined = torch.stack([value.float() for value in values.values()])
    distributed.all_reduce(joined)
    return dict(zip(values, joined, strict=True))


def worst(values: dict[str, float], device: torch.device) -> dict[str, float]:
    """Each number's maximum over the processes."""
    if count() == 1:
        return values
    joined = torch.tensor(list(values.values()), device=device)
    distributed.all_reduce(joined, distributed.ReduceOp.MAX)
    return dict(zip(values, joined.tolist(), strict=True))


def share_statistics(modules: nn.Module) -> None:
    """On CPUs each process has its own batch norm statistics. The first one's count, as it saves them."""
    if count() > 1:
        for buffer in modules.buffers():
            distributed.broadcast(buffer, 0)


def add_gradients(weights: list[nn.Parameter]) -> None:
    if count() > 1:
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        joined = torch.cat([gradient.flatten() for gradient in gradients])
        distributed.all_reduce(joined)
        for gradient, summed in zip(gradients, joined.split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(summed.view(gradient.shape))


def synchronise_batch_norm(modules: nn.Module, device: torch.device) -> None:
    """PyTorch can do this only on GPUs. Its own converter would drop the ReLUs in timm's batch norms."""
    if count() > 1 and device.type == "cuda":
        from timm.layers import convert_sync_batchnorm  # Takes seconds, and the evaluator needs no timm.

        convert_sync_batchnorm(modules)
