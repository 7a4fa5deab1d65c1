"""Deals every sequence to one of four roles, and writes a file for each role."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from typing import Any

import networkx

from pipelines import manifests
from pipelines.job import Job
from pipelines.manifests import Row
from pipelines.stages import split_copies, split_files
from pipelines.stages.split_copies import Pair
from pipelines.workspace.params import Dataset, Split
from tracking.datasets.layouts import LAYOUTS
from tracking.errors import refuse
from tracking.files import write_json

Dealt = dict[str, dict[str, list[Row]]]
"""By role, then by dataset."""


def run(job: Job) -> None:
    datasets = job.params.datasets
    rows = [row for name in sorted(datasets) for row in manifests.rows(job.input(manifests.file(name)))]
    copies = split_copies.find(rows, job.shards)
    refuse(
        "The same footage is in two roles. Leave one of each pair out, with `trackpipe data exclude`",
        _leaks(copies, datasets),
    )
    dealt = deal(rows, copies, datasets, job.params.split)
    refuse("Can't split the datasets", _problems(dealt, list(job.params.shares())))
    for role, parts in dealt.items():
        described = {name: _describe(datasets[name], part) for name, part in parts.items()}
        split = {"format": split_files.FORMAT, "datasets": described}
        if role == "gate":
            split["families"] = {f"{r['dataset']}/{r['name']}": r["family"] for r in chain(*parts.values())}
        write_json(job.output(split_files.file(role)), split)
        job.log({f"{role}/{name}": len(part) for name, part in parts.items()}, 0)


def deal(rows: list[Row], copies: list[Pair], datasets: dict[str, Dataset], shares: Split) -> Dealt:
    """A group's name alone decides, so new data moves no sequence, unless it shows two groups to be one."""

    def is_own(row: Row) -> bool:
        return LAYOUTS[datasets[row["dataset"]].layout].own

    trained = [pair for pair in copies if datasets[pair[0]["dataset"]].role == "train"]
    group = _grouping([row for row in rows if datasets[row["dataset"]].role == "train"], trained, datasets)
    # Only own labels are gated, so a public copy of a gated clip would be trained on.
    never_gated = {group(a) for a, b in trained if is_own(a) != is_own(b)}
    dealt: Dealt = {role: defaultdict(list) for role in split_files.ROLES}
    for row in rows:
        share: str = datasets[row["dataset"]].role
        if share == "train":
            share = _share(group(row), shares, may_gate=is_own(row) and group(row) not in never_gated)
        dealt[share][row["dataset"]].append(row | {"family": group(row)} if share == "gate" else row)
    return dealt


def _grouping(rows: list[Row], copies: list[Pair], datasets: dict[str, Dataset]) -> Callable[[Row], str]:
    """Groups that share footage, or one of a reader's groups, go by the first of their names."""

    def named(row: Row) -> str:
        return datasets[row["dataset"]].group_of(row["name"], row["group"])

    first: dict[tuple[str, str], Row] = {}
    siblings = ((first.setdefault((row["dataset"], row["group"]), row), row) for row in rows)
    links = ((named(a), named(b)) for a, b in chain(copies, siblings))
    leaders: dict[str, str] = {}
    for names in networkx.connected_components(networkx.Graph((a, b) for a, b in links if a != b)):
        leaders |= dict.fromkeys(names, min(names))
    return lambda row: leaders.get(named(row), named(row))


def _share(group: str, shares: Split, may_gate: bool) -> str:
    draw = int.from_bytes(hashlib.sha256(group.encode()).digest()[:8]) / (1 << 64)
    return "val" if draw < shares.val else "gate" if may_gate and draw >= 1 - shares.gate else "train"


def _leaks(copies: list[Pair], datasets: dict[str, Dataset]) -> list[str]:
    return [
        " and ".join(f"{row['name']} in {row['dataset']} ({datasets[row['dataset']].role})" for row in pair)
        for pair in copies
        if len({datasets[row["dataset"]].role for row in pair}) > 1
    ]


def _problems(dealt: Dealt, trained: list[str]) -> list[str]:
    problems = [
        f"{row['name']} in {name} can't be scored: it needs two boxes, the first within the frame. "
        "Label it, or leave it out with `trackpipe data exclude`."
        for name, part in dealt["test"].items()
        for row in part
        if not row["scorable"]
    ]
    for name in trained:
        trainable = {role for role, parts in dealt.items() if any(r["windows"] for r in parts.get(name, []))}
        if not trainable:
            problems.append(f"No box of {name} can be trained on. Check that boxes are x,y,w,h in pixels.")
        elif "train" not in trainable:
            problems.append(f"All of {name} is held out. Add clips to it, or lower split.val and split.gate.")
    return problems


def _describe(dataset: Dataset, rows: list[Row]) -> dict[str, Any]:
    shards: dict[str, dict[str, list[int]]] = defaultdict(lambda: {"trainable": [], "scorable": []})
    for row in rows:
        for use, fits in (("trainable", row["windows"]), ("scorable", row["scorable"])):
            if fits:
                shards[row["shard"]][use].append(row["row"])
    layout = LAYOUTS[dataset.layout]
    if dataset.role != "test":  # The benchmarks' rules reward absent frames, and don't add up across sets.
        return {"weight": dataset.weight, "protocol": "clips", "benchmark_size": None, "shards": shards}
    scoring = {"protocol": layout.protocol, "benchmark_size": layout.size(dataset.split)}
    return {"weight": dataset.weight, **scoring, "shards": shards}
