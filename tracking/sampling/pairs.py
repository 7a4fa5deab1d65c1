"""What every tracker trains on: frames that show the target, and a search crop to find it in."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tracking.boxes import Array
from tracking.config import Sampling
from tracking.crops import View
from tracking.sampling.augment import Augmenter
from tracking.sampling.mixture import Mixture, nearby_windows
from tracking.store.shard import Window


@dataclass(frozen=True)
class Pair:
    references: list[Window]
    augmenter: Augmenter
    search: dict[str, Array]
    """`search` is the crop, `box` the object in it, and `positive` whether that object is the target."""


def draw_pair(
    rng: np.random.Generator,
    mixture: Mixture,
    settings: Sampling,
    gaps: list[float],
    search_view: Callable[[Array], View],
) -> Pair:
    """Has a reference within each gap of the searched frame."""
    source = mixture.pick(rng)
    sequence = source.pick(rng)
    searched, *shown = nearby_windows(rng, sequence, *gaps)
    other = source.pick_other(rng, sequence) if rng.random() < settings.negatives else None
    if other:
        [searched] = nearby_windows(rng, other)
    augmenter = Augmenter.draw(settings, rng)
    view = augmenter.displace(augmenter.deform(augmenter.mirror(search_view(searched.box))))
    search = {
        "search": augmenter.recolour(searched.cut(view)),
        "box": view.to_crop(searched.box).astype(np.float32),
        "positive": np.array(other is None),
    }
    return Pair(shown, augmenter, search)
