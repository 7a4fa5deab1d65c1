"""Reading the files that the `split` stage writes."""

from dataclasses import dataclass

from pipelines.job import Job
from tracking.config import Weights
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


def mixtures(job: Job, weights: Weights) -> tuple[Mixture, Mixture | None]:
    """What training samples, and what validation does, if anything is held out.

    `weights` replace the training datasets' own, if all that they name are there.
    """
    train, val = read(job, "train"), read(job, "val")
    names = {part.dataset for part in train}
    chosen = dict.fromkeys(names, 0.0) | weights if weights and set(weights) <= names else {}

    def mixture(parts: list[Part]) -> Mixture:
        sources = (Source(chosen.get(part.dataset, part.weight), part.trainable) for part in parts)
        return Mixture([source for source in sources if source.weight and source.sequences])

    return mixture(train), mixture(val) if mixture(val).sources else None
