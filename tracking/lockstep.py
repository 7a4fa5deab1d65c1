"""Several sequences side by side, whose calls to the networks are joined into batches.

Each has a thread, so the per-frame logic stays as it is for one. No call is made until every thread waits,
so the batches don't depend on timing.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from tracking.boxes import Array

_SEARCH = "tracker.locate"
_own = threading.local()


def lanes(on_gpu: bool) -> int:
    """A batch rounds differently from its samples alone. On CPUs, scores must repeat exactly."""
    return 8 if on_gpu else 1


def clock() -> float:
    """Seconds, less those that this thread has waited for other sequences' work."""
    return time.perf_counter() - getattr(_own, "waited", 0.0)


class _Call(NamedTuple):
    item: int
    method: str
    arrays: tuple[Array, ...]
    answer: Future[tuple[Any, float]]
    """The result, and its share of the batch's seconds."""


def together[Item, Result](
    run: Callable[..., Any],
    function: Callable[[Callable[..., Any], Item], Result],
    items: Sequence[Item],
    at_once: int,
) -> Iterator[tuple[int, Result]]:
    """Calls `function(run, item)` for each item. Yields its index and its result, as it ends."""
    if at_once == 1:
        yield from enumerate(map(partial(function, run), items))
        return
    events: SimpleQueue[_Call | Future[Result]] = SimpleQueue()
    coming, live, waiting = enumerate(items), dict[Future[Result], int](), list[_Call]()
    with ThreadPoolExecutor(at_once) as pool:
        try:
            while True:
                for index, item in islice(coming, at_once - len(live)):
                    live[lane := pool.submit(function, partial(_ask, events, index), item)] = index
                    lane.add_done_callback(events.put)
                if not live:
                    return
                if len(waiting) == len(live):
                    waiting = _answer_some(run, waiting)
                elif isinstance(event := events.get(), _Call):
                    waiting.append(event)
                else:
                    yield live.pop(event), event.result()
        finally:
            for call in waiting:
                call.answer.cancel()
            while not all(lane.done() for lane in live):
                if isinstance(event := events.get(), _Call):
                    event.answer.cancel()


def all_of[Item, Result](
    run: Callable[..., Any], function: Callable[[Callable[..., Any], Item], Result], items: Sequence[Item]
) -> list[Result]:
    """All at once, with the results in the items' order."""
    results = dict(together(run, function, items, len(items)))
    return [results[index] for index in range(len(items))]


def _ask(events: SimpleQueue[Any], item: int, method: str, *arrays: Array) -> Any:
    began, call = time.perf_counter(), _Call(item, method, arrays, Future())
    events.put(call)
    result, share = call.answer.result()
    _own.waited = getattr(_own, "waited", 0.0) + time.perf_counter() - began - share
    return result


def _answer_some(run: Callable[..., Any], calls: list[_Call]) -> list[_Call]:
    """Returns the rest. Searches wait for each other, so that frames with fewer calls stay in step."""
    searches = [call for call in calls if call.method == _SEARCH]
    due = [call for call in calls if call.method != _SEARCH]
    batches: dict[object, list[_Call]] = {}
    for call in sorted(due or searches, key=lambda call: call.item):
        batches.setdefault((call.method, *(array.shape for array in call.arrays)), []).append(call)
    for batch in batches.values():
        _answer(run, batch)
    return searches if due else []


def _answer(run: Callable[..., Any], batch: list[_Call]) -> None:
    began, size = time.perf_counter(), batch[0].arrays[0].shape[0]
    joined = run(batch[0].method, *map(np.concatenate, zip(*(call.arrays for call in batch), strict=True)))
    share = (time.perf_counter() - began) / len(batch)
    for at, call in enumerate(batch):
        own = slice(at * size, (at + 1) * size)
        result = tuple(part[own] for part in joined) if isinstance(joined, tuple) else joined[own]
        call.answer.set_result((result, share))
