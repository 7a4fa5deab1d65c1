"""The registered layouts, and reading a dataset in any of them."""

from collections import Counter
from pathlib import Path

from tracking import boxes
from tracking.datasets import clips, coco, otb
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError, refuse

# In the order of recognition: the loosest comes last.
LAYOUTS = {"coco": coco.LAYOUT, "otb": otb.LAYOUT, "clips": clips.LAYOUT}


def recognise(root: Path) -> str:
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give the folder that holds the dataset.")
    for name, layout in LAYOUTS.items():
        if layout.recognises(root):
            return name
    raise UserError(
        f"{root} is in none of the known layouts ({', '.join(LAYOUTS)}). For your own clips, put each video "
        "or folder of frames beside a .txt file of the same name, with one x,y,w,h for each frame."
    )


def read(root: Path, layout: str, split: str | None = None) -> list[Sequence]:
    """Reads the labels, but no pixels. Every problem that they show is refused in one error."""
    sequences, problems = [], []
    for entry in LAYOUTS[layout].entries(root, split or next(iter(LAYOUTS[layout].splits), None)):
        try:
            for sequence in entry():
                if not sequence.footage.is_video:
                    sequence.check_length(len(sequence.footage.files))
                _require_pixels(sequence)
                sequences.append(sequence)
        except (UserError, OSError) as error:
            problems.append(str(error))
    names = Counter(sequence.name for sequence in sequences)
    problems += [
        f"{count} clips are called {name}. Rename one." for name, count in names.items() if count > 1
    ]
    refuse(f"Can't read {root}", problems)
    if not sequences:
        raise UserError(
            f"{root} holds no labelled footage. If it is a mounted drive, check that it is there."
        )
    if not any(boxes.is_valid(sequence.boxes).any() for sequence in sequences):
        raise UserError(f"No target is ever visible in {root}. A box is x,y,w,h with w and h above 0.")
    return sequences


def _require_pixels(sequence: Sequence) -> None:
    valid = sequence.boxes[boxes.is_valid(sequence.boxes)]
    if len(valid) > 1 and valid.max() <= 1:
        raise UserError(f"The boxes of {sequence.name} are shares of the frame. Give x,y,w,h in pixels.")
