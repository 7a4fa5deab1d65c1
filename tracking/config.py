"""Typed settings that every tracker shares. A field's docstring is its comment in params.yaml.

Stored workspaces and bundles take the default of a key that they lack. So a default never changes, a new
key's default changes nothing, and improvements go into the presets.
"""

import math
import reprlib
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from tracking.errors import refuse

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxstring = 2, 200

STRIDE = 8
MIN_FINETUNE_STEPS = 200

Fraction = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=1)]
CropSize = Annotated[int, Field(ge=32, le=1024)]
ResNet = Literal["resnet18.tv_in1k", "resnet34.tv_in1k", "resnet50.tv_in1k"]
Recipe = Literal["small", "paper"]
Weights = dict[str, PositiveFloat] | None


class Config(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _complete_blocks(cls, given: Any) -> Any:
        """A block that is given in part takes the rest from this field's default, not from its class's."""
        if not isinstance(given, dict):
            return given
        defaults = {
            name: field.default.model_dump()
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Config) and name in given
        }
        return merged(defaults, given)

    @classmethod
    def parse(cls, given: Any, source: str) -> Self:
        """Validates, and refuses every wrong key and value by its dotted name."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            refuse(f"Wrong settings in {source}", [cls._explain(problem) for problem in error.errors()])
            raise

    @classmethod
    def _explain(cls, problem: Any) -> str:
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            close = get_close_matches(key, list(flattened(cls().model_dump())), n=1)
            return f"{key}: no such key" + (f"; did you mean {close[0]}?" if close else "; remove it")
        if problem["type"] == "value_error":
            return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
        if problem["type"] == "string_pattern_mismatch":
            return f"{key.removesuffix('.[key]')}: a name is a letter, then up to 63 letters, digits, - or _"
        if problem["type"] == "missing":
            return f"{key}: a value is required"
        return (
            f"{key}: {problem['msg'].replace('Input should', 'should')}, not {_brief.repr(problem['input'])}"
        )


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        both_blocks = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_blocks else value
    return result


def flattened(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


class Schedule(Config):
    steps: PositiveInt = 3000
    batch: Annotated[int, Field(ge=2)] = 8
    """Samples in a step."""
    micro_batch: Annotated[int, Field(ge=2)] | None = None
    """Samples at a time, if a batch doesn't fit in memory. Their gradients add up."""
    optimiser: Literal["adamw", "sgd", "nesterov"] = "adamw"
    rate: PositiveFloat = 2e-3
    """The peak learning rate. It rises from first_rate in the warm-up, and falls to last_rate on a cosine."""
    first_rate: NonNegativeFloat = 0.0
    last_rate: NonNegativeFloat = 0.0
    warmup: Fraction = 0.05
    """This and the next three are shares of the steps."""
    cosine_from: Annotated[float, Field(ge=0, lt=1)] = 0.0
    drop_every: Fraction = 0.0
    """If not 0, the rate falls to a tenth this often, in place of the cosine."""
    unfreeze_at: Fraction = 0.0
    """When a fine-tuned InceptionV3's blocks start to train."""
    slow_rate: PositiveFloat = 0.1
    """A fine-tuned backbone's share of the rate."""
    weight_decay: NonNegativeFloat = 0.05
    decay_biases: bool = False
    max_gradient: PositiveFloat | None = 10.0
    """Clips the gradient's norm."""
    mixed_precision: bool = True
    """Train in bfloat16 where the hardware has it."""


class Finetune(Config):
    parent: str | None = None
    """Start from this model's weights: champion, a version such as fqtrack/3, or a bundle's folder."""
    rate: PositiveFloat = 0.1
    """With a parent, the share of the training's rates."""
    passes: PositiveFloat = 1.0
    """With a parent, the samples for each training frame. The training's own steps are the most."""

    def schedule(self, whole: Schedule, frames: int) -> Schedule:
        steps = min(whole.steps, max(MIN_FINETUNE_STEPS, math.ceil(self.passes * frames / whole.batch)))
        rates = {key: self.rate * getattr(whole, key) for key in ("rate", "first_rate", "last_rate")}
        return whole.model_copy(update={"steps": steps, "unfreeze_at": 0.0, **rates})


class Sampling(Config):
    recipe: Recipe = "small"
    """How crops are placed. paper ignores the settings that its preset sets to no change."""
    datasets: Weights = None
    """Weights by name, in place of the datasets' own. They apply only if all are in the workspace."""
    max_gap: PositiveInt = 100
    """Frames between the frames of one sample, at most."""
    negatives: Fraction = 0.1
    """Share of samples whose search crop shows another object."""
    shift: Annotated[float, Field(ge=0, le=0.4)] = 0.22
    """How far the target may be from the search crop's middle, as a share of its side."""
    scale: Factor = 1.35
    """Largest zoom of the search crop, in or out."""
    stretch: Factor = 1.15
    """Largest stretch of one axis; the other shrinks as much."""
    rotation: Annotated[float, Field(ge=0, le=45)] = 12.0
    """Degrees."""
    rotated: Fraction = 0.5
    """Share of search crops."""
    colour: Annotated[float, Field(ge=0, lt=1)] = 0.3
    """Largest change of brightness and contrast."""
    saturation: Fraction = 0.0
    """Largest change."""
    grey: Fraction = 0.15
    """Share of samples."""
    blur: Fraction = 0.2
    """Share of crops."""
    transposed: Fraction = 0.0
    """This and the rest are shares of the samples."""
    shuffled_colours: Fraction = 0.0
    parts: Fraction = 0.0
    """The target is a part of the labelled object."""
    distractors: Fraction = 0.0
    """Another target is pasted beside it, or partly over it."""

    def extremes(self) -> tuple[float, float]:
        """The widest window that a crop can need, in its usual sides, and its largest zoom in."""
        return self.scale * self.stretch * (1 + 2 * self.shift) * self._turned(), self.scale

    def _turned(self) -> float:
        return math.cos(math.radians(self.rotation)) + math.sin(math.radians(self.rotation))


class Head(Config):
    kind: Literal["dense", "towers", "mlp"] = "dense"
    """FQTrack's paper has towers, and GFETrack's mlp."""
    width: PositiveInt = 64
    depth: PositiveInt = 3


class Model(Config):
    backbone: ResNet = "resnet18.tv_in1k"
    """A timm model."""
    fine_tune: bool = False
    """Train the backbone too, as the paper does."""
    detail: bool = False
    """Add a frozen ResNet's layer1 to the features, for sharper boxes."""
    correlate: bool = False
    """Show the head how well each cell matches each part of the target."""
    search_size: CropSize = 128
    """Pixels."""
    search_context: Factor = 4.0
    """The search crop's side, in target sizes."""
    head: Head = Head()

    @property
    def cells(self) -> int:
        """The side of the search crop's grid, which lies in the crop's middle."""
        return self.search_size // STRIDE

    def crops(self) -> list[tuple[int, float]]:
        """The size and the context of each kind of crop."""
        return [(self.search_size, self.search_context)]

    @model_validator(mode="after")
    def _crops_fit_the_backbone(self) -> Self:
        if self.backbone.startswith("resnet") and any(size % (2 * STRIDE) for size, _ in self.crops()):
            raise ValueError(f"a ResNet's crop sizes must be multiples of {2 * STRIDE}")
        if self.fine_tune and (self.detail or self.correlate):
            raise ValueError(
                "detail and correlate are for a frozen backbone; with fine_tune, set them to false"
            )
        return self


class Inference(Config):
    window: Fraction = 0.3
    """Weight of the Hann window, which favours small moves."""
    penalty_k: NonNegativeFloat = 0.08
    """Penalty on changes of size and shape."""
    size_rate: Fraction | None = 0.4
    """How fast the size follows the prediction; null is at once."""
    lost_below: Fraction = 0.1
    """A frame with a lower score is flagged as lost, and its box stays where it was."""


class TrackerConfig(Config):
    """A tracker's block of params.yaml."""

    model: Model = Model()
    sampling: Sampling = Sampling()
    training: Schedule = Schedule()
    finetune: Finetune = Finetune()
    inference: Inference = Inference()

    @property
    def gated(self) -> bool:
        """Whether it needs a MetricNet, rollouts and a quality evaluator."""
        return False

    def bundled(self) -> dict[str, Any]:
        """The settings that tracking needs."""
        return self.model_dump(include={"model", "inference"})
