"""GFETrack's settings."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from tracking.config import CropSize, Factor, Model, Sampling, Schedule, TrackerConfig

# The paper's search box: the deviation of its sides' logarithms, and its largest shift, in sizes.
BOX_SPREAD, BOX_SHIFT = 0.25, 1.5


class GFEModel(Model):
    template_size: CropSize = 64
    template_context: Factor = 2.0
    width: Annotated[int, Field(gt=0, multiple_of=4)] = 64
    heads: PositiveInt = 2
    layers: PositiveInt = 1
    """Fusion layers, before the last cross-attention."""
    hidden: PositiveInt = 128
    """Width of the feed-forward networks."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    matched_start: bool = True
    """Start keys as equal to queries. Like then matches like at once, which a short training needs."""
    pos_enc: bool = True
    fsa: bool = True
    """Without it, self-attention is a plain softmax."""
    eca: bool = True
    """Without it, cross-attention boosts nothing."""
    fsa_features: PositiveInt = 8
    """Random features of the fast self-attention."""
    eca_mode: Literal["position", "elementwise"] = "position"
    """What cross-attention boosts: the most attended positions, or large output values (elementwise)."""
    eca_threshold: float = 0.7
    eca_rate: PositiveFloat = 1.3

    def crops(self) -> list[tuple[int, float]]:
        return [*super().crops(), (self.template_size, self.template_context)]

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


class GFESampling(Sampling):
    def extremes(self) -> tuple[float, float]:
        if self.recipe == "small":
            return super().extremes()
        # Two deviations on both sides at once, which about one crop in 400 passes.
        zoom = math.exp(2 * BOX_SPREAD)
        return zoom * (self._turned() + BOX_SHIFT / 2), zoom


class Settings(TrackerConfig):
    model: GFEModel = GFEModel()
    sampling: GFESampling = GFESampling()
    training: Schedule = Schedule(steps=4500)
