"""FQTrack's settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tracking.config import (
    Backbone,
    Config,
    CropSize,
    Factor,
    Fraction,
    Inference,
    Model,
    Sampling,
    Schedule,
    TrackerConfig,
)


class FQModel(Model):
    search_size: Annotated[CropSize, Field(ge=80)] = 128
    """Pixels."""
    memory_size: CropSize = 64
    memory_context: Factor = 2.0
    width: PositiveInt = 96
    ema_groups: PositiveInt = 6
    """Groups of channels in the multi-scale attention on memory frames."""

    def crops(self) -> list[tuple[int, float]]:
        return [*super().crops(), (self.memory_size, self.memory_context)]

    @model_validator(mode="after")
    def _groups_divide_width(self) -> Self:
        if self.width % self.ema_groups:
            raise ValueError(f"width ({self.width}) must be a multiple of ema_groups ({self.ema_groups})")
        return self


class FQSampling(Sampling):
    memory_frames: Annotated[int, Field(ge=2)] = 2
    memory_noise: Annotated[NonNegativeFloat, Field(le=0.5)] = 0.2
    """Error in the boxes of all memory frames but the first, as a share of their size."""
    memory_faults: Fraction = 0.2
    """Share of samples in which those frames have lost the target."""


class FQInference(Inference):
    memory_frames: Annotated[int, Field(ge=3)] = 7
    """The first frame, the previous one, and the rest from the pool of accepted frames."""
    pool_limit: Annotated[int, Field(ge=16)] = 256
    """A fuller pool is thinned evenly."""
    prev_frame: Literal["always", "accepted"] = "always"
    """Use the previous frame always, or the newest accepted one in its place."""
    quality_gate: bool = True
    """Without it every frame is accepted, and MetricNet and the evaluator are not trained."""


class MetricModel(Config):
    backbone: Backbone = "resnet18.tv_in1k"
    patch_size: CropSize = 48
    width: PositiveInt = 128


class MetricNet(Config):
    model: MetricModel = MetricModel()
    training: Schedule = Schedule(steps=500, batch=16, rate=1e-3)


class Rollout(Config):
    frames: PositiveInt = 5000
    """Budget of tracked frames on the training videos; validation gets a third as many."""
    length: Annotated[int, Field(ge=24)] = 150
    """Frames in one rollout, at most."""
    throw_every: PositiveInt = 50
    """Trackers rarely fail on their training videos, so this often the box is thrown off the target."""


class EvaluatorModel(Config):
    width: PositiveInt = 64


class Evaluator(Config):
    model: EvaluatorModel = EvaluatorModel()
    bad_overlap: Annotated[Fraction, Field(le=0.5)] = 0.2
    """A frame is bad up to this IoU with the truth, and good above 0.5."""
    training: Schedule = Schedule(steps=150, batch=32, rate=2e-3, mixed_precision=False)


class Settings(TrackerConfig):
    model: FQModel = FQModel()
    sampling: FQSampling = FQSampling()
    training: Schedule = Schedule(steps=4000)
    inference: FQInference = FQInference()
    metricnet: MetricNet = MetricNet()
    rollout: Rollout = Rollout()
    evaluator: Evaluator = Evaluator()

    @property
    def gated(self) -> bool:
        return self.inference.quality_gate

    def bundled(self) -> dict[str, Any]:
        return super().bundled() | self.model_dump(include={"metricnet": {"model"}, "evaluator": {"model"}})
