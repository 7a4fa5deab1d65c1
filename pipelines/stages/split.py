"""Deals every sequence to one of four roles, and writes a file for each role."""

import hashlib
from collections import defaultdict
from itertools import chain
from operator import itemgetter
from typing import Any

from pipelines.job import Job
from pipelines.stages import ingest, split_files
from pipelines.workspace.params import Dataset, Split
from tracking.datasets.layouts import LAYOUTS
from tracking.errors import refuse
from tracking.files import read_json, require_format, write_json

Row = dict[str, Any]
"""A sequence as its manifest describes it, with its `shard` and `row`."""


def run(job: Job) -> None:
    datasets = job.params.datasets
    rows = {name: _rows(job, name) for name in sorted(datasets)}
    refuse("The same footage is in two roles. Remove one of each pair", _leaks(rows, datasets))
    dealt: dict[str, dict[str, list[Row]]] = {role: defaultdict(list) for role in split_files.ROLES}
    groups: dict[str, str] = {}  # Copies of one video, made for several targets, stay together.
    for row in sorted(chain(*rows.values()), key=itemgetter("group")):
        groups.setdefault(row["footage"], row["group"])
    for name, its_rows in rows.items():
        for row in its_rows:
            dealt[role_of(groups[row["footage"]], datasets[name], job.params.split)][name].append(row)
    refuse("Can't split the datasets", _problems(rows, dealt, list(job.params.shares())))
    for role, parts in dealt.items():
        described = {name: _describe(datasets[name], part) for name, part in parts.items()}
        write_json(job.output(split_files.file(role)), {"format": split_files.FORMAT, "datasets": described})
        job.log({f"{role}/{name}": len(part) for name, part in parts.items()}, 0)


def role_of(group: str, dataset: Dataset, shares: Split) -> str:
    """Depends on nothing but the group's name, so that new data never moves a sequence."""
    if dataset.role != "train":
        return dataset.role
    draw = int.from_bytes(hashlib.sha256(group.encode()).digest()[:8]) / (1 << 64)
    if draw < shares.val:
        return "val"
    return "gate" if dataset.layout == "clips" and draw >= 1 - shares.gate else "train"


def _rows(job: Job, dataset: str) -> list[Row]:
    path = job.input(f"data/manifests/{dataset}.json")
    manifest = read_json(path)
    require_format(manifest["format"], ingest.FORMAT, path)
    return [
        sequence | {"shard": shard["md5"], "row": row}
        for shard in manifest["shards"]
        for row, sequence in enumerate(shard["sequences"])
    ]


def _leaks(rows: dict[str, list[Row]], datasets: dict[str, Dataset]) -> list[str]:
    holders: dict[str, dict[str, str]] = defaultdict(dict)
    for name, its_rows in rows.items():
        for row in its_rows:
            holders[row["footage"]][datasets[name].role] = f"{row['name']} in {name} ({datasets[name].role})"
    return [" and ".join(by_role.values()) for by_role in holders.values() if len(by_role) > 1]


def _problems(
    rows: dict[str, list[Row]], dealt: dict[str, dict[str, list[Row]]], trained: list[str]
) -> list[str]:
    problems = [
        f"{row['name']} in {name} can't be scored: it needs two boxes, the first within the frame."
        for name, part in dealt["test"].items()
        for row in part
        if not row["scorable"]
    ]
    for name in trained:
        if not any(row["windows"] for row in rows[name]):
            problems.append(f"No box of {name} can be trained on. Check that boxes are x,y,w,h in pixels.")
        elif not any(row["windows"] for row in dealt["train"].get(name, [])):
            problems.append(f"All of {name} is held out. Add clips to it, or lower split.val and split.gate.")
    return problems


def _describe(dataset: Dataset, rows: list[Row]) -> dict[str, Any]:
    shards: dict[str, dict[str, list[int]]] = defaultdict(lambda: {"trainable": [], "scorable": []})
    for row in rows:
        for use, fits in (("trainable", row["windows"]), ("scorable", row["scorable"])):
            if fits:
                shards[row["shard"]][use].append(row["row"])
    layout = LAYOUTS[dataset.layout]
    scoring = {"protocol": layout.protocol, "benchmark_size": layout.benchmark_size}
    return {"weight": dataset.weight, **scoring, "shards": shards}
