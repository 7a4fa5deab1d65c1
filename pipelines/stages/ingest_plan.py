"""Which sequences go in which shard. A plan holds no labels or lists of frames: its worker reads them."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pipelines import manifests
from pipelines.shards import Shards
from pipelines.workspace import fingerprint, scans
from pipelines.workspace.params import Dataset
from tracking.datasets import layouts
from tracking.datasets.layout import Entry
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.store.shard import Stored

STILLS_PER_SHARD = 256


@dataclass(frozen=True)
class Plan:
    reads: list[Callable[[], list[Sequence]]]
    identity: str
    """Changes with anything that it would read."""
    frames: int
    is_local: bool = False
    """Whether it reads the driver's disk."""

    def sequences(self) -> list[Sequence]:
        return [sequence for read in self.reads for sequence in read()]


def of_source(root: Path, dataset: Dataset) -> list[Plan]:
    """A shard for each video, and stills in buckets by hash, so that new footage changes few shards."""
    videos, stills, states = [], [], scans.States()
    for entry, sequences in layouts.survey(root, dataset.layout, dataset.split_in(root), dataset.excluded):
        labels = scans.of_labels(sequences)
        frames = max(len(sequence.boxes) for sequence in sequences)
        plan = Plan([partial(_read, entry, dataset.excluded, labels)], states.identity(sequences), frames)
        if frames == 1:
            stills.append((sequences[0].group, plan))
        else:
            videos.append(plan)
    return [replace(plan, is_local=isinstance(root, Path)) for plan in (*videos, *_bucketed(stills))]


def of_store(manifest: Path, shards: Shards, dataset: Dataset) -> list[Plan]:
    """Shards hold their footage, so they can be packed again without their source."""
    plans = []
    for shard in manifests.read(manifest):
        kept = {at: row for at, row in enumerate(shard["sequences"]) if row["name"] not in dataset.excluded}
        if kept:
            place = shards.place(shard["md5"], manifest.stem)
            reads: list[Callable[[], list[Sequence]]] = [partial(_stored, Stored(place, at)) for at in kept]
            frames = sum(row["frames"] for row in kept.values())
            plans.append(Plan(reads, fingerprint.of_value([shard["md5"], list(kept)]), frames))
    return plans


def _bucketed(stills: list[tuple[str, Plan]]) -> Iterator[Plan]:
    count, buckets = 1 << (len(stills) // STILLS_PER_SHARD).bit_length(), defaultdict(list)
    for group, plan in stills:
        buckets[zlib.crc32(group.encode()) % count].append(plan)
    for _, plans in sorted(buckets.items()):
        identity = fingerprint.of_value([plan.identity for plan in plans])
        yield Plan([read for plan in plans for read in plan.reads], identity, len(plans))


def _read(entry: Entry, excluded: Collection[str], labels: str) -> list[Sequence]:
    sequences = [sequence for sequence in entry.read() if sequence.name not in excluded]
    if scans.of_labels(sequences) != labels:
        raise UserError(f"The labels of {entry.name} changed while it was being packed. Run again.")
    return sequences


def _stored(stored: Stored) -> list[Sequence]:
    return [stored.sequence()]
