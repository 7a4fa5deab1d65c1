"""Running a bundle over a dataset's folder, in this process."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tracking import runtimes
from tracking.datasets import layouts
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError, refuse
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.results import Result
from tracking.scoring.submission import SERVERS

MAX_THREADS = 8


def read_benchmark(root: Path, split: str | None = None) -> Benchmark:
    name = layouts.recognise(root)
    layout = layouts.LAYOUTS[name]
    if layout.protocol is None:
        raise UserError(f"{root} is {name}, whose still images can't be scored. Give labelled video.")
    split = split or layouts.default_split(root, name, role=None)
    sequences = layouts.read(root, name, split)
    has_server = layout.protocol in SERVERS
    refuse(
        "These show their target in under two frames, so they can't be scored. Move them away",
        [s.name for s in sequences if not (s.is_scorable or (s.is_withheld and has_server))],
    )
    return Benchmark(layout.protocol, sequences, layout.size(split))


def run(
    bundle: Path, benchmark: Benchmark, files: list[Path], advance: Callable[[int, int], None]
) -> list[Result]:
    """A sequence for each core, which is faster than all cores on each small frame.

    Each sequence's result is kept in its file, and one that is there already isn't tracked again.
    """
    local = threading.local()

    def track(sequence: Sequence, file: Path) -> Result:
        if not file.exists():
            if not hasattr(local, "tracker"):
                local.tracker = runtimes.load(bundle, threads=1)
            benchmark.rules.run(local.tracker, sequence).save(file)
        return Result.load(file)

    total = sum(len(sequence.boxes) for sequence in benchmark.sequences)
    advance(done := 0, total)
    results = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        for result in pool.map(track, benchmark.sequences, files):
            results.append(result)
            advance(done := done + len(result.boxes), total)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results
