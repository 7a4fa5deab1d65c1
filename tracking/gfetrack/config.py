"""GFETrack's settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from tracking.config import CropSize, Factor, Model, Schedule, TrackerConfig


class GFEModel(Model):
    template_size: CropSize = 64
    template_context: Factor = 2.0
    width: Annotated[int, Field(gt=0, multiple_of=4)] = 64
    heads: PositiveInt = 2
    layers: PositiveInt = 1
    """Fusion layers, before the last cross-attention."""
    hidden: PositiveInt = 128
    """Width of the feed-forward networks."""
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


class Settings(TrackerConfig):
    model: GFEModel = GFEModel()
    training: Schedule = Schedule(steps=4500)
