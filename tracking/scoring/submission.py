"""Archives for the GOT-10k and TrackingNet servers, which give no score and no error for a malformed one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError, refuse
from tracking.files import replacing
from tracking.scoring import result_files, zips
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.results import Runs


@dataclass(frozen=True)
class Server:
    address: str
    sequences: int
    file: str
    """A pattern for the paths in its archives."""
    example: str


SERVERS = {
    "got10k": Server(
        "got-10k.aitestunion.com",
        180,
        r"(?P<name>GOT-10k_Test_000(?!000)(0\d\d|1[0-7]\d|180))/(?P=name)_(?P<part>\d{3}|time)\.txt",
        "GOT-10k_Test_000001/GOT-10k_Test_000001_001.txt",
    ),
    "trackingnet": Server(
        "eval.ai, challenge 1805", 511, r"(?P<name>[\w-]{11}_\d+)(?P<part>)\.txt", "0-6LB4FqxoE_0.txt"
    ),
}
FILE = "submission.zip"

_START_TOLERANCE = 2
"""Pixels by which a first row may differ from the given box: toolkits truncate, and some shift by one."""


def write(path: Path, benchmark: Benchmark, runs: list[Runs]) -> list[str]:
    """Builds an archive and checks it. Returns what to tell the user."""
    if not benchmark.is_withheld or benchmark.protocol not in SERVERS:
        raise UserError("Only the test sets of GOT-10k and TrackingNet have servers. Use `trackpipe score`.")
    texts: dict[str, str] = {}
    for sequence, own in zip(benchmark.sequences, runs, strict=True):
        texts |= result_files.texts(benchmark.rules, sequence.name, own)
    with replacing(path) as draft:
        zips.write(draft, texts)
        faults = problems(draft, benchmark.protocol, benchmark.sequences, whole=False)
        refuse(f"The server would not score {path}, so it was not written. Mend these", faults)
    server = SERVERS[benchmark.protocol]
    notes = [f"There is no score, as the truth is withheld. Upload {path.name} at {server.address}."]
    return notes + _shortfall(server, len(runs))


def problems(
    path: Path, protocol: str, sequences: list[Sequence] | None = None, whole: bool = True
) -> list[str]:
    """With the test set's `sequences`, it also checks the names, the lengths and the first boxes."""
    server, found, faults = SERVERS[protocol], defaultdict[str, dict[str, Array]](dict), []
    for member, data in zips.read(path).items():
        if not (named := re.fullmatch(server.file, member)):
            faults.append(
                f"{member} doesn't belong there. From the zip's root, paths are like {server.example}."
            )
            continue
        found[named["name"]][named["part"]] = table = _table(data)
        if not table.size or (named["part"] != "time" and table.shape[1] != 4):
            what = "seconds" if named["part"] == "time" else "x,y,w,h"
            faults.append(f"{member} must hold {what} for each frame, parted by commas, and no header.")
        elif not np.isfinite(table).all():
            faults.append(f"{member} holds NaN or infinity. Give numbers for every frame.")
    if faults:
        return faults
    truths = {sequence.name: sequence.boxes for sequence in sequences or []}
    faults += [f"{name} is missing." for name in truths if name not in found]
    for name, parts in found.items():
        faults += _sequence_faults(name, parts, truths.get(name), timed=protocol == "got10k")
    if len({len(parts) for parts in found.values()}) > 1 and not faults:
        faults.append("The sequences have different numbers of runs. Give each the same.")
    if len(truths) == server.sequences:
        faults += [f"{name} is not in the test set. Take it out." for name in found if name not in truths]
    return faults + (_shortfall(server, len(found)) if whole else [])


def _table(data: bytes) -> Array:
    """As strict as a server may be. Empty for what isn't a table of numbers and commas."""
    with suppress(ValueError):
        if data.strip():
            return np.loadtxt(data.decode("ascii").splitlines(), delimiter=",", comments=None, ndmin=2)
    return np.empty((0, 0))


def _sequence_faults(name: str, parts: dict[str, Array], truth: Array | None, timed: bool) -> Iterator[str]:
    runs = sorted(set(parts) - {"time"})
    if timed and runs not in (["001"], ["001", "002", "003"]):
        yield f"{name} needs the run 001, or the runs 001 to 003, but has {', '.join(runs) or 'none'}."
    if timed and "time" not in parts:
        yield f"{name}/{name}_time.txt is missing. Give the seconds for each frame."
    elif timed and (parts["time"].shape[1] != len(runs) or (parts["time"] < 0).any()):
        yield f"{name}/{name}_time.txt needs a column of seconds for each run, none below 0."
    frames = len(parts[min(parts)] if truth is None else truth)
    for part, table in parts.items():
        file = f"{name}/{name}_{part}.txt" if part else f"{name}.txt"
        if len(table) != frames:
            yield f"{file} has {len(table)} rows for {frames} frames."
        elif truth is not None and part != "time" and abs(table[0] - truth[0]).max() > _START_TOLERANCE:
            yield f"{file} starts with {table[0].tolist()}, not with the given x,y,w,h, {truth[0].tolist()}."


def _shortfall(server: Server, sequences: int) -> list[str]:
    if sequences == server.sequences:
        return []
    return [f"The server takes exactly {server.sequences} sequences, and the archive has {sequences}."]
