"""FQTrack's settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tracking.config import (
    STRIDE,
    Config,
    CropSize,
    Factor,
    Fraction,
    Inference,
    Model,
    Recipe,
    ResNet,
    Sampling,
    Schedule,
    TrackerConfig,
    Weights,
)

INCEPTION = "inception_v3.tv_in1k"
_INCEPTION_MARGIN = 89
"""The pixels of a crop that its unpadded layers and its trim take."""


class FQModel(Model):
    backbone: ResNet | Literal["inception_v3.tv_in1k"] = "resnet18.tv_in1k"  # type: ignore[assignment]
    """A timm model. A ResNet stays frozen; InceptionV3 is fine-tuned."""
    search_size: Annotated[CropSize, Field(ge=80)] = 128
    """Pixels."""
    memory_size: CropSize = 64
    memory_context: Factor = 2.0
    width: PositiveInt = 96
    anchor: bool = True
    """Read the first frame on its own too."""
    ema: bool = True
    ema_groups: PositiveInt = 6
    """Groups of channels in the multi-scale attention on memory frames."""

    @property
    def cells(self) -> int:
        return (self.search_size - _INCEPTION_MARGIN) // STRIDE if self.fine_tune else super().cells

    def crops(self) -> list[tuple[int, float]]:
        return [*super().crops(), (self.memory_size, self.memory_context)]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.fine_tune != (self.backbone == INCEPTION):
            raise ValueError(
                f"fine_tune must be true with the backbone {INCEPTION}, and false with any other"
            )
        if self.fine_tune and any(size % STRIDE != 1 or size < 169 for size, _ in self.crops()):
            raise ValueError("InceptionV3's crop sizes must be 169, 177, 185 and so on")
        if self.fine_tune and self.head.kind == "mlp":
            raise ValueError(
                "the mlp head needs a grid that spans the crop, and InceptionV3's doesn't; use towers"
            )
        if self.width % self.ema_groups:
            raise ValueError(f"width ({self.width}) must be a multiple of ema_groups ({self.ema_groups})")
        return self


class FQSampling(Sampling):
    memory_frames: Annotated[int, Field(ge=2)] = 2
    memory_noise: Annotated[NonNegativeFloat, Field(le=0.5)] = 0.2
    """Error in the boxes of all memory frames but the first, as a share of their size."""
    memory_faults: Fraction = 0.2
    """Share of samples in which those frames have lost the target."""
    memory_drift: bool = False
    """Change those frames as the search crop is changed, so that they know more than the first frame."""

    def extremes(self) -> tuple[float, float]:
        # The paper slides a crop back inside the image, which can move it by half its side.
        return (2 * self.scale, self.scale) if self.recipe == "paper" else super().extremes()


class FQInference(Inference):
    memory_frames: PositiveInt = 7
    """The first frame, the previous one, and the rest from the pool of accepted frames."""
    pool_limit: Annotated[int, Field(ge=16)] = 256
    """A fuller pool is thinned evenly."""
    prev_frame: Literal["always", "accepted", "score"] = "always"
    """Use the previous frame always, the newest accepted one in its place, or only one that scored well."""
    quality_gate: bool = True
    """Without it every frame is accepted, and MetricNet and the evaluator are not trained."""


class MetricModel(Config):
    backbone: ResNet = "resnet18.tv_in1k"
    fine_tune: bool = False
    """Train the whole ResNet, helped by a head that tells the training videos apart."""
    patch_size: CropSize = 48
    width: PositiveInt = 128


class MetricNet(Config):
    model: MetricModel = MetricModel()
    datasets: Weights = None
    """As in sampling."""
    training: Schedule = Schedule(steps=500, batch=16, rate=1e-3)


class Rollout(Config):
    recipe: Recipe = "small"
    """small throws the box and puts it back; paper throws it only in a second pass, if failures are few."""
    frames: PositiveInt = 5000
    """Budget of tracked frames on the training videos; validation gets a third as many."""
    length: Annotated[int, Field(ge=24)] = 150
    """Frames in one rollout, at most."""
    throw_every: PositiveInt = 50
    """Trackers rarely fail on their training videos, so this often the box is thrown off the target."""
    rounds: PositiveInt = 1
    """Each round after the first rolls out again, with a gate that was trained on the round before."""


class EvaluatorModel(Config):
    width: PositiveInt = 64


class Evaluator(Config):
    recipe: Recipe = "small"
    """paper samples every fourth history, in good and bad pairs, and keeps the most accurate weights."""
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
        ungated_frames = 1 if self.inference.prev_frame == "accepted" else 2
        return self.inference.quality_gate and self.inference.memory_frames > ungated_frames

    def bundled(self) -> dict[str, Any]:
        return super().bundled() | self.model_dump(include={"metricnet": {"model"}, "evaluator": {"model"}})
