"""Which past frames FQTrack looks at."""

from tracking.boxes import Array
from tracking.fqtrack.config import FQInference


def spread(available: int, wanted: int) -> list[int]:
    """The middles of `wanted` equal runs of indices, or all indices if there are no more than that."""
    if available <= wanted:
        return list(range(available))
    run = available // max(1, wanted)
    return [run * index + run // 2 for index in range(wanted)]


class Memory:
    """The first frame, the previous one, and a bounded pool of accepted ones."""

    def __init__(self, first: Array, settings: FQInference) -> None:
        self._settings = settings
        self._first = first
        self._previous: Array | None = None
        self.pool: list[Array] = []
        self._accepted = 0
        self._keep_every = 1

    def add(self, entry: Array, accepted: bool, as_previous: bool = True) -> None:
        self._previous = entry if as_previous else None
        if not accepted:
            return
        if self._accepted % self._keep_every == 0:
            self.pool.append(entry)
        self._accepted += 1
        if len(self.pool) >= self._settings.pool_limit:
            self.pool = self.pool[::2]
            self._keep_every *= 2

    def select(self) -> list[Array]:
        fixed = [self._first] if self._previous is None else [self._first, self._previous]
        older = self.pool[:-1] if self.pool and self.pool[-1] is self._previous else self.pool
        return fixed + [older[index] for index in spread(len(older), self._settings.memory_frames - 2)]
