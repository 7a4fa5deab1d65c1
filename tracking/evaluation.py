"""Running a bundle over a dataset's folder, in this process."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tracking import lockstep, runtimes
from tracking.base import Run
from tracking.datasets import layouts
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError, refuse
from tracking.runtimes import graphs
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.protocols.base import Protocol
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
    """Each sequence's result is kept in its file, and one that is there already isn't tracked again."""
    due = [at for at, file in enumerate(files) if not file.exists()]
    sequences = [benchmark.sequences[at] for at in due]
    total = sum(len(sequence.boxes) for sequence in benchmark.sequences)
    advance(done := total - sum(len(sequence.boxes) for sequence in sequences), total)
    track = _in_batches if runtimes.runs_on_gpu(bundle) else _on_each_core
    for index, result in track(bundle, benchmark.rules, sequences):
        result.save(files[due[index]])
        advance(done := done + len(result.boxes), total)
    return list(map(Result.load, files))


def _in_batches(bundle: Path, rules: Protocol, sequences: list[Sequence]) -> Iterator[tuple[int, Result]]:
    from tracking.loading import open_bundle

    (create, run), export = open_bundle(bundle), graphs.read(bundle)

    def track(own: Run, sequence: Sequence) -> Result:
        return rules.run(runtimes.calibrated(create(own), export), sequence)

    return lockstep.together(run, track, sequences, lockstep.lanes(on_gpu=True))


def _on_each_core(bundle: Path, rules: Protocol, sequences: list[Sequence]) -> Iterator[tuple[int, Result]]:
    """That is faster than all cores on each small frame."""
    local = threading.local()

    def track(sequence: Sequence) -> Result:
        if not hasattr(local, "tracker"):
            local.tracker = runtimes.load(bundle, threads=1)
        return rules.run(local.tracker, sequence)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        places = {pool.submit(track, one): at for at, one in enumerate(sequences)}
        yield from ((places[future], future.result()) for future in as_completed(places))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
