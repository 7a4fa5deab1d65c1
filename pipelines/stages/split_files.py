"""Reading the files that the `split` stage writes."""

from dataclasses import dataclass, replace

from pipelines import manifests
from pipelines.job import Job
from tracking.config import Weights
from tracking.errors import UserError
from tracking.files import read_json, require_format
from tracking.sampling.mixture import Mixture, Source
from tracking.store.index import Index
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
    trainable: Index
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
        shards = {job.shards.place(md5, name): rows for md5, rows in part.pop("shards").items()}
        trainable = {shard: rows["trainable"] for shard, rows in shards.items() if rows["trainable"]}
        scorable = [Stored(shard, row) for shard, rows in shards.items() for row in rows["scorable"]]
        parts.append(
            Part(role, name, **part, trainable=Index(trainable, job.shards.indexes), scorable=scorable)
        )
    return parts


def rows(job: Job, role: str) -> list[manifests.Row]:
    """What the manifests say of the role's sequences."""
    found = []
    for name, part in read_json(job.input(file(role)))["datasets"].items():
        used = {md5: {*rows["trainable"], *rows["scorable"]} for md5, rows in part["shards"].items()}
        listed = manifests.rows(job.input(manifests.file(name)))
        found += [row for row in listed if row["row"] in used.get(row["shard"], ())]
    return found


def weighted(job: Job, role: str, weights: Weights) -> list[Part]:
    """`weights` choose among the training datasets and replace their own, if all that they name are there."""
    chosen, trained = job.params.mixture(weights), job.params.shares()
    kept = (part for part in read(job, role) if part.dataset in chosen or part.dataset not in trained)
    return [replace(part, weight=chosen.get(part.dataset, part.weight)) for part in kept]


def mixtures(job: Job, weights: Weights, stills: bool = True) -> tuple[Mixture, Mixture | None]:
    """What training samples, and what validation does, if anything is held out."""

    def mixture(role: str) -> Mixture:
        parts = [part for part in weighted(job, role, weights) if part.trainable.rows]
        if stills:
            return Mixture([Source(part.weight, part.trainable) for part in parts])
        return Mixture([Source(part.weight, videos) for part in parts if (videos := part.trainable.videos())])

    train, val = mixture("train"), mixture("val")
    if not train.sources:
        raise UserError(
            f"{job.name} learns from video, and its datasets have none. "
            "Add some with --role train, or name some in its `datasets` setting."
        )
    return train, val if val.sources else None
