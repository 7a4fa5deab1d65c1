"""Reading the files that the `split` stage writes."""

from dataclasses import dataclass, replace

from pipelines.job import Job
from tracking.config import Weights
from tracking.errors import UserError
from tracking.files import read_json, require_format
from tracking.sampling.mixture import Mixture, Source
from tracking.store.shard import Stored

FORMAT = 1
ROLES = ("train", "val", "gate", "test")


@dataclass(frozen=True)
class Part:
    """The sequences of one dataset that have one role."""

    role: str
    dataset: str
    weight: float
    protocol: str
    benchmark_size: int | None
    trainable: list[Stored]
    scorable: list[Stored]

    @property
    def key(self) -> str:
        return f"{self.role}/{self.dataset}"


def file(role: str) -> str:
    return f"data/splits/{role}.json"


def read(job: Job, role: str) -> list[Part]:
    path = job.input(file(role))
    split = read_json(path)
    require_format(split["format"], FORMAT, path)
    parts = []
    for name, part in split["datasets"].items():
        shards = {job.shards.path(md5, name): rows for md5, rows in part.pop("shards").items()}
        for use in ("trainable", "scorable"):
            part[use] = [Stored(shard, row) for shard, rows in shards.items() for row in rows[use]]
        parts.append(Part(role, name, **part))
    return parts


def weighted(job: Job, role: str, weights: Weights) -> list[Part]:
    """`weights` choose among the training datasets and replace their own, if all that they name are there."""
    parts, names = read(job, role), set(job.params.shares())
    if not weights or not set(weights) <= names:
        return parts
    kept = (part for part in parts if part.dataset in weights or part.dataset not in names)
    return [replace(part, weight=weights.get(part.dataset, part.weight)) for part in kept]


def mixtures(job: Job, weights: Weights, stills: bool = True) -> tuple[Mixture, Mixture | None]:
    """What training samples, and what validation does, if anything is held out."""

    def mixture(role: str) -> Mixture:
        sources = (
            Source(part.weight, [s for s in part.trainable if stills or len(s.window_frames()) > 1])
            for part in weighted(job, role, weights)
        )
        return Mixture([source for source in sources if source.sequences])

    train, val = mixture("train"), mixture("val")
    if not train.sources:
        raise UserError(f"{job.name} learns from video, and its datasets have none.")
    return train, val if val.sources else None
