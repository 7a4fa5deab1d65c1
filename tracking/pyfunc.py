"""A bundle as `mlflow.pyfunc.load_model` opens it."""

import numpy as np

import tracking
from tracking.boxes import Array


class _Model:
    def __init__(self, bundle: str) -> None:
        self._bundle = bundle
        self._idle = [tracking.load(bundle)]

    def predict(self, video: dict[str, Array], params: object = None) -> dict[str, Array]:
        """From RGB `frames` and the first one's `box`, gives each frame's `box`, `score` and `lost`."""
        try:  # A server calls from several threads, and a tracker follows one target.
            tracker = self._idle.pop()
        except IndexError:
            tracker = tracking.load(self._bundle)
        first, *others = video["frames"]
        estimates = [tracker.init(first, video["box"]), *map(tracker.update, others)]
        self._idle.append(tracker)
        return {key: np.array([getattr(one, key) for one in estimates]) for key in ("box", "score", "lost")}


def _load_pyfunc(bundle: str) -> _Model:
    return _Model(bundle)
