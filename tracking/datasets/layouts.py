"""The registered layouts, and reading a dataset in any of them."""

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from tracking.datasets import clips, coco, cvat, got10k, imagenet, lasot, mot, otb, trackingnet, uav123, vot
from tracking.datasets.folders import Folder
from tracking.datasets.layout import Entry, absent_split
from tracking.datasets.problems import Problem, Tally, examine
from tracking.datasets.sequence import Sequence
from tracking.datasets.threads import map_ahead
from tracking.errors import UserError, refuse

# Of users' own layouts, the first that fits a folder is taken.
LAYOUTS = {
    "clips": clips.LAYOUT,
    "mot": mot.LAYOUT,
    "cvat": cvat.LAYOUT,
    "lasot": lasot.LAYOUT,
    "got10k": got10k.LAYOUT,
    "trackingnet": trackingnet.LAYOUT,
    "imagenet-vid": imagenet.VID,
    "imagenet-det": imagenet.DET,
    "coco": coco.LAYOUT,
    "otb": otb.LAYOUT,
    "uav123": uav123.LAYOUT,
    "uav123-10fps": uav123.LAYOUT_10FPS,
    "vot2018": vot.LAYOUT,
}

# The splits that each role takes unasked, best first.
_SPLITS_FOR = {
    "train": ("train",),
    "val": ("val", "train"),
    "test": ("test",),
    None: ("test", "val", "train"),
}
_SUBFOLDERS_ASKED = 6
_REMOTE_THREADS = 16


def recognise(root: Path) -> str:
    """The layout of a dataset, of a part of one, or of the one dataset that lies deeper in a folder."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give the folder that holds the dataset.")
    folder = Folder.at(root)
    found = _layouts_in(folder)
    # The reader of clips names whatever footage it finds no boxes for, so it misses nothing.
    if "clips" in found and all(LAYOUTS[name].own for name in found):
        return "clips"
    if len(found) > 1:
        raise UserError(
            f"{root} holds several datasets: {', '.join(sorted(found))}. Give the folder of one; where they "
            "share a root, that of its images, such as Data/VID or data_seq/UAV123."
        )
    if found or any(below.videos for below in folder.walk()):
        return next(iter(found), "clips")
    raise UserError(
        f"{root} is in none of the known layouts ({', '.join(LAYOUTS)}). For your own clips, put each video "
        "or folder of frames beside a .txt file of the same name, with one x,y,w,h for each frame."
    )


def _layouts_in(folder: Folder) -> set[str]:
    if shown := [name for name, layout in LAYOUTS.items() if layout.recognises(folder)]:
        return {name for name in shown if not LAYOUTS[name].own} or {shown[0]}
    below = filter(None, (_layouts_in(folder / name) for name in folder.folders))
    return set().union(*islice(below, _SUBFOLDERS_ASKED))


def usual_split(layout: str, role: str) -> str | None:
    """The split that a role takes unasked, of a dataset that isn't here to be looked at."""
    official = LAYOUTS[layout].splits
    if (split := next((s for s in _SPLITS_FOR[role] if s in official), None)) or not official:
        return split
    if official == ("test",):
        raise UserError(
            f"{layout} is a test set, so use the role test, or name its split too (--split test)."
        )
    raise UserError(f"{layout} has no {role} split. Choose one with --split {' or '.join(official)}.")


def default_split(root: Path, layout: str, role: str | None) -> str | None:
    """The split that a role takes unasked. With no role, the one that is fittest for scoring."""
    if not (official := LAYOUTS[layout].splits):
        return None
    found = LAYOUTS[layout].find(Folder.at(root))
    there = [split for split in official if split in found]
    if fitting := [split for split in _SPLITS_FOR[role] if split in there]:
        return fitting[0]
    if not there:
        raise UserError(f"{root} holds no split of {layout}. Unpack its labels and its images there.")
    if role is None:
        return there[0]
    if role != "test" and not {"train", "val"} & set(there):
        raise UserError(
            f"{root} is a test set of {layout}, so use the role test. To learn from it all the same, "
            f"name its split too (--split {there[0]})."
        )
    raise absent_split(root, role, there)


def survey(
    root: Path, layout: str, split: str | None = None, exclude: Collection[str] = ()
) -> Iterator[tuple[Entry, list[Sequence]]]:
    """Streams the sound entries with their labels read. At the end, every problem is refused in one error."""
    excluded = frozenset(exclude)

    def examined(entry: Entry) -> tuple[Entry, list[Sequence], list[Problem]]:
        return entry, *examine(entry, excluded)

    entries = (entry for entry in LAYOUTS[layout].entries(root, split) if entry.name not in excluded)
    if isinstance(root, Path):
        results: Iterator[tuple[Entry, list[Sequence], list[Problem]]] = map(examined, entries)
    else:  # The time goes on waiting for the server.
        results = map_ahead(examined, entries, _REMOTE_THREADS, ahead=2 * _REMOTE_THREADS)
    tally, problems = Tally(root), []
    for entry, sequences, found in results:
        tally.add(sequences, found)
        problems += found
        if sequences and not found:
            yield entry, sequences
    problems += tally.problems()
    if len(problems) == 1 and not problems[0].sequence:
        raise UserError(problems[0].message)
    refuse(
        f"Can't read {root}. `trackpipe data check` lists every problem, and `data add` leaves sequences out "
        "with --skip-bad or --exclude NAME",
        [problem.message for problem in problems],
    )


def read(root: Path, layout: str, split: str | None = None, exclude: Collection[str] = ()) -> list[Sequence]:
    """Reads the labels, but no pixels. Every problem that they show is refused in one error."""
    return [sequence for _, sequences in survey(root, layout, split, exclude) for sequence in sequences]


def labels(root: Path, layout: str, split: str | None = None) -> list[Sequence]:
    """A benchmark's sequences without their footage, which needn't be there."""
    sequences, problems = [], []
    for entry in LAYOUTS[layout].entries(root, split):
        try:
            sequences += (entry.labels or entry.read)()
        except (UserError, OSError) as error:
            problems.append(str(error))
    refuse(f"Can't read the annotations in {root}. Mend these", problems)
    if not sequences:
        raise UserError(f"{root} holds no annotations of {layout}. Give the folder that they unpack to.")
    return sequences
