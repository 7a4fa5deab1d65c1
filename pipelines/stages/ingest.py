"""Packs a dataset into shards, and writes the manifest that lists them.

A receipt for each finished shard lets a later ingest skip it, also if this one is killed.
"""

import hashlib
import tempfile
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML

from pipelines import downloads, manifests, terminal
from pipelines.compute.mapping import map_items
from pipelines.job import Job
from pipelines.shards import Shards, pointer_file
from pipelines.stages import ingest_plan
from pipelines.stages.ingest_plan import Plan
from pipelines.workspace import fingerprint, pins, sources
from tracking.errors import UserError
from tracking.files import read_json, write_json
from tracking.store.config import Windows
from tracking.store.outages import patiently
from tracking.store.pack import pack


def run(job: Job) -> None:
    dataset = job.params.datasets[job.key]
    windows = None if dataset.role == "test" else job.params.store
    recipe = [fingerprint.of_code("tracking.store.pack"), windows and windows.model_dump()]
    receipts = job.workspace.state / "receipts"
    plans = {
        receipts / f"{fingerprint.of_value([recipe, p.identity])}.json": p
        for p in patiently(partial(_plans, job))
    }
    done = {receipt: read_json(receipt) for receipt in plans if receipt.exists()}
    lost = job.shards.missing(shard["md5"] for shard in done.values())
    due = {r: plan for r, plan in plans.items() if r not in done or done[r]["md5"] in lost}
    order = list(due)

    def keep(index: int, shard: manifests.Shard) -> None:
        write_json(order[index], shard)
        done[order[index]] = shard

    map_items(
        job,
        partial(_pack, windows, job.shards, None if job.shards.shelf else job.drafts),
        list(due.values()),
        [plan.frames for plan in due.values()],
        f"Can't pack {job.key}. Mend these, or leave them out with `trackpipe data exclude {job.key} --bad`",
        here=any(plan.is_local for plan in due.values()),
        keep=keep,
    )
    shards = [done[receipt] for receipt in plans]
    manifests.write(job.output(manifests.file(job.key)), shards)
    sizes = {shard["md5"]: shard["bytes"] for shard in shards}
    job.shards.track(sizes, pointer_file(job.workspace.root, job.key), job.drafts)
    job.log({"shards": len(shards), "packed": len(due)}, 0)
    terminal.err.print(f"{job.name}: packed {len(due):,} of {len(shards):,} shards")


def _plans(job: Job) -> list[Plan]:
    dataset, manifest = job.params.datasets[job.key], job.input(manifests.file(job.key))
    source = sources.located(dataset.source, job.workspace.root)
    is_fetched, is_gone = downloads.is_fetched(source), sources.is_gone(source)
    is_deleted = is_fetched and not sources.download_folder(job.workspace, source, dataset.split).exists()
    if (is_gone or is_deleted) and _is_all_stored(job):
        terminal.err.print(f"{job.name}: its source is not here, so it packs from the stored shards")
        return ingest_plan.of_store(manifest, job.shards, dataset)
    if is_gone:
        raise UserError(
            f"The source of {job.key}, {source}, is gone, and the stored shards can't stand in for it. "
            "Put it back, or correct params.yaml; in a clone, try `dvc pull`."
        )
    if is_fetched:  # In a clone, `fetch` is up to date but its files are not here.
        root, _ = sources.fetch(job.workspace, job.key, dataset, job.advance, job.stop.check)
        return ingest_plan.of_source(root, dataset)
    return ingest_plan.of_source(sources.in_place(source), dataset)


def _is_all_stored(job: Job) -> bool:
    """Whether the last ingest packed all that this one would read from the source."""
    dataset, manifest = job.params.datasets[job.key], job.input(manifests.file(job.key))
    lock = job.input("dvc.lock")
    last = YAML(typ="safe").load(lock)["stages"].get(job.name) if lock.exists() else None
    if not last or not manifest.exists():
        return False
    then = last["params"]["params.yaml"] | last["params"]["pins.yaml"]
    now = {
        f"sources.{job.key}": pins.read(job.workspace)["sources"][job.key],
        **{f"datasets.{job.key}.{key}": getattr(dataset, key) for key in ("layout", "split")},
    }
    if downloads.is_fetched(dataset.source):
        then |= {dependency["path"]: dependency["md5"] for dependency in last.get("deps", [])}
        checksums = sources.checksums_file(job.key)
        now[checksums] = hashlib.md5(job.input(checksums).read_bytes()).hexdigest()
    return (
        now.items() <= then.items()
        and all(out["sequence"] in dataset.excluded for out in then.get(f"datasets.{job.key}.exclude", []))
        and job.shards.can_read(shard["md5"] for shard in manifests.read(manifest))
    )


def _pack(windows: Windows | None, shards: Shards, scratch: Path | None, plan: Plan) -> manifests.Shard:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        file = Path(folder, "shard.arrow")
        rows = patiently(lambda: pack(plan.sequences(), windows, file))
        size = file.stat().st_size
        return {"md5": shards.add(file), "bytes": size, "sequences": rows}
