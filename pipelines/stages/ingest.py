"""Packs a dataset into shards, and writes the manifest that lists them."""

import hashlib
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from pipelines.compute.mapping import map_items
from pipelines.job import Job
from pipelines.shards import Shards, pointer_file
from pipelines.workspace import fingerprint
from tracking.datasets import layouts
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.files import read_json, write_json
from tracking.store.config import Windows
from tracking.store.pack import pack, plan_shards

FORMAT = 1


def run(job: Job) -> None:
    dataset = job.params.datasets[job.key]
    root = job.input(dataset.source)
    if not root.is_dir():
        raise UserError(f"The source of {job.key}, {root}, is gone. Put it back, or correct params.yaml.")
    windows = None if dataset.role == "test" else job.params.store
    plans = plan_shards(layouts.read(root, dataset.layout, dataset.split))
    recipe = [fingerprint.of_code(__name__), windows and windows.model_dump()]
    receipts = [job.workspace.state / "receipts" / f"{_identity(plan, root, recipe)}.json" for plan in plans]
    unpacked = [
        (plan, receipt)
        for plan, receipt in zip(plans, receipts, strict=True)
        if not (receipt.exists() and job.shards.has(read_json(receipt)["md5"]))
    ]
    frames = [sum(len(sequence.boxes) for sequence in plan) for plan, _ in unpacked]
    map_items(job, partial(_pack, windows, job.shards, job.drafts), unpacked, frames, f"Can't pack {root}")
    shards = [read_json(receipt) for receipt in receipts]
    write_json(job.output(f"data/manifests/{job.key}.json"), {"format": FORMAT, "shards": shards})
    job.shards.track(
        [shard["md5"] for shard in shards], pointer_file(job.workspace.root, job.key), job.drafts
    )
    job.log({"shards": len(shards), "packed": len(unpacked)}, 0)


def _identity(plan: list[Sequence], root: Path, recipe: list[Any]) -> str:
    """Changes with anything that would change a shard, without reading the footage."""
    labels = [(s.name, s.group, hashlib.md5(s.boxes.tobytes()).hexdigest()) for s in plan]
    files = [fingerprint.file_state(Path(str(file)), root) for s in plan for file in s.footage.files]
    return fingerprint.of_value([recipe, str(root), labels, files])


def _pack(windows: Windows | None, shards: Shards, scratch: Path, work: tuple[list[Sequence], Path]) -> None:
    plan, receipt = work
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        shard = Path(folder, "shard.arrow")
        rows = pack(plan, windows, shard)
        write_json(receipt, {"md5": shards.add(shard), "sequences": rows})
