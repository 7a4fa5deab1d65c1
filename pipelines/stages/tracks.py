"""Bundles over stored sequences, on Ray."""

from collections.abc import Callable
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pipelines.compute import parcels, room
from pipelines.compute.mapping import map_tracking
from pipelines.job import Job
from pipelines.stages.split_files import Part
from pipelines.tracked import Tracked
from tracking import lockstep
from tracking.base import Run, Tracker
from tracking.loading import open_bundle
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.results import Result
from tracking.store.shard import Stored


class _Work(NamedTuple):
    model: PathLike[str]
    protocol: str
    stored: Stored
    file: Path


def track(job: Job, pairs: list[tuple[Path, Part]]) -> list[list[Result]]:
    """Each bundle's results on its part. Sequences that were tracked before are not tracked again."""
    cache, on_gpu = job.workspace.state / "tracked", room.uses_gpu(job.params.compute)
    kept = {model: Tracked.of(model, on_gpu, cache) for model in dict(pairs)}
    sent = {model: parcels.send(job, model) for model in kept}
    work = [
        [
            _Work(sent[model], part.protocol, s, kept[model].file(part.protocol, s.identity))
            for s in part.scorable
        ]
        for model, part in pairs
    ]
    due = [item for items in work for item in items if not item.file.exists()]
    frames = [len(item.stored.sequence().boxes) for item in due]
    kinds = [item.file.parent for item in due]
    map_tracking(job, _track, kinds, due, frames, "Can't evaluate", lambda at, new: new.save(due[at].file))
    job.log({"tracked": len(due), "reused": sum(map(len, work)) - len(due)}, 0)
    return [[Result.load(item.file) for item in items] for items in work]


def _track(group: list[_Work]) -> list[Result]:
    create, run = _opened(Path(group[0].model), group[0].file.parent.name)
    return lockstep.all_of(
        run, lambda own, work: PROTOCOLS[work.protocol].run(create(own), work.stored.sequence()), group
    )


@lru_cache(maxsize=2)
def _opened(model: Path, _identity: str) -> tuple[Callable[[Run], Tracker], Run]:
    """A worker may outlive the files at that path."""
    return open_bundle(model)
