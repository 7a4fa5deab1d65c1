"""A benchmark from its annotations alone: as it is distributed, or as one folder of `<sequence>.txt`."""

import csv
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from tracking.datasets import boxfile, labelfile, layouts
from tracking.datasets.folders import Folder
from tracking.datasets.layouts import LAYOUTS
from tracking.datasets.sequence import Flag, Sequence
from tracking.errors import UserError, refuse
from tracking.media.footage import NO_FOOTAGE
from tracking.scoring import facts
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.protocols.base import Size

_FITTEST_SPLITS = ("test", "val", "train", "extension")
_LISTS = ("list.txt", "testing_set.txt", "training_set.txt", "readme.txt")
_SIZE_FILES = {
    "meta_info.ini": r"resolution\s*[:=]\s*\(\s*(?P<width>\d+)\s*,\s*(?P<height>\d+)",
    "sequence": r"(?ms)\A(?=.*^width *= *(?P<width>\d+))(?=.*^height *= *(?P<height>\d+))",
}


def read(
    root: Path, protocol: str, split: str | None = None, has_result: Callable[[str], object] = bool
) -> Benchmark:
    """Without a `split`, it takes the one that has the most results."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give the folder that holds the annotations.")
    if split and split not in LAYOUTS[protocol].splits:
        raise UserError(
            f"{protocol} has no split {split!r}; it has {list(LAYOUTS[protocol].splits)}. "
            "Choose one of those, or leave out --split."
        )
    if found := _as_distributed(root, protocol, split, has_result):
        layout, split = found
        sequences, full_size = layouts.labels(root, layout, split), LAYOUTS[layout].size(split)
    else:
        sequences, full_size = _flat(root, protocol), LAYOUTS[protocol].size(split or "test")
    sequences = sequences if protocol == "clips" else _each_once(root, protocol, sequences)
    if all(len(sequence.boxes) == 1 for sequence in sequences):
        raise UserError(
            f"{root} has only each sequence's first box: the rest is withheld, and the benchmark's server "
            "scores it. `trackpipe submission pack` makes the archive to upload."
        )
    refuse(
        "These show their target in under two frames, so they can't be scored. Mend them, or move them away",
        [s.name for s in sequences if (not s.is_scorable if protocol == "clips" else len(s.boxes) < 2)],
    )
    sizes = _sizes(root, protocol, sequences) if PROTOCOLS[protocol].needs_size else {}
    if protocol == "vot2018" and not all(sizes.values()):
        sequences = _with_images(root, [name for name, size in sizes.items() if not size])
    return Benchmark(protocol, sequences, full_size, sizes)


def caveats(benchmark: Benchmark) -> list[str]:
    """Where the annotations lack something that the protocol uses."""
    if benchmark.protocol != "got10k":
        return []
    lacking = {
        "cover.label": sum(sequence.flags is None for sequence in benchmark.sequences),
        "the resolution in meta_info.ini": sum(not size for size in benchmark.sizes.values()),
    }
    return [f"The scores are approximate: {n} sequences lack {what}." for what, n in lacking.items() if n]


def _each_once(root: Path, protocol: str, sequences: list[Sequence]) -> list[Sequence]:
    """Some copies of OTB hold a video both whole and as a folder for each target."""
    kept: dict[str, Sequence] = {}
    differing = [
        sequence.name
        for sequence in sequences
        if (first := kept.setdefault(facts.key(protocol, sequence.name), sequence)) is not sequence
        and not np.array_equal(first.boxes, sequence.boxes, equal_nan=True)
    ]
    refuse(f"{root} holds these twice, with different boxes. Keep one copy", differing)
    return list(kept.values())


def _as_distributed(
    root: Path, protocol: str, split: str | None, has_result: Callable[[str], object]
) -> tuple[str, str | None] | None:
    """The layout and the split, if the protocol's own readers find any."""
    if protocol == "clips":
        with suppress(UserError):
            if LAYOUTS[own := layouts.recognise(root)].own:
                return own, None
        return None
    matches = {}
    for name, layout in LAYOUTS.items():
        found = layout.find(Folder.at(root)) if layout.protocol == protocol else {}
        for there in (candidate for candidate in _FITTEST_SPLITS if candidate in found):
            matches[name, split or there] = sum(
                bool(has_result(e.name)) for e in found.get(split or there, ())
            )
    return max(matches, key=matches.__getitem__, default=None)


def _flat(root: Path, protocol: str) -> list[Sequence]:
    folder = Folder(root)
    folder = next((folder / name for name in ("anno", "annos") if name in folder.folders), folder)
    files = [folder.path / name for name in folder.ending(".txt") if name.lower() not in _LISTS]
    if not files or protocol == "vot2018":
        raise UserError(f"{root} holds no annotations of {protocol}. Give the folder that they unpack to.")
    sequences, problems = [], []
    for file in files:
        try:
            sequences.append(_sequence(file, protocol))
        except UserError as error:
            problems.append(str(error))
    refuse(f"Can't read the annotations in {root}. Mend these", problems)
    return sequences


def _sequence(file: Path, protocol: str) -> Sequence:
    boxes, flags = boxfile.read(file) - PROTOCOLS[protocol].origin, None
    if protocol == "lasot":
        flags = Flag.HIDDEN.where(labelfile.flags(file.parent / "absent" / file.name, len(boxes)))
    if protocol == "otb" and (known := facts.of(protocol, file.stem)):
        boxes = known.scored(boxes)
    return Sequence(file.stem, file.stem, NO_FOOTAGE, boxes, flags)


def _sizes(root: Path, protocol: str, sequences: list[Sequence]) -> dict[str, Size]:
    """From the files beside the annotations, and otherwise from the built-in table."""
    sizes: dict[str, Size] = {}
    for sequence in sequences:
        known = facts.of(protocol, sequence.name)
        sizes[sequence.name] = known.size if known else None

    for row in _stated_sizes(Folder.at(root), sizes):
        with suppress(KeyError, TypeError, ValueError):
            if row["name"] in sizes:
                sizes[row["name"]] = int(row["width"]), int(row["height"])
    return sizes


def _stated_sizes(folder: Folder, names: Collection[str]) -> Iterator[dict[str, str]]:
    if folder.name in names:
        for file, pattern in _SIZE_FILES.items():
            if file in folder.files and (size := re.search(pattern, labelfile.text(folder.path / file))):
                yield {"name": folder.name, **size.groupdict()}
    elif not folder.name.startswith(("GOT-10k_Train_0", "GOT-10k_Test_0")):  # Slow to list, and not needed.
        if "sequences.tsv" in folder.files:
            yield from csv.DictReader(labelfile.names(folder.path / "sequences.tsv"), delimiter="\t")
        for name in folder.folders:
            yield from _stated_sizes(folder / name, names)


def _with_images(root: Path, unknown: list[str]) -> list[Sequence]:
    try:
        return layouts.read(root, "vot2018")
    except UserError as error:
        raise UserError(
            f"VOT's overlap needs the image size of {', '.join(unknown)}. Add the images, or the lines "
            "width=W and height=H to a file called `sequence` beside groundtruth.txt."
        ) from error
