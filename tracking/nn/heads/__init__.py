"""From a grid of features to a score and a box for each cell. Either tracker takes any of the heads."""

from tracking.config import Model
from tracking.nn.heads.base import Head
from tracking.nn.heads.dense import DenseHead, TowersHead
from tracking.nn.heads.mlp import MLPHead

HEADS: dict[str, type[Head]] = {"dense": DenseHead, "towers": TowersHead, "mlp": MLPHead}


def create(channels: int, model: Model) -> Head:
    return HEADS[model.head.kind](channels, model)
