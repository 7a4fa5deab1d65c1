"""MOT's `gt.txt`: a row for each box, as `frame, id, x, y, w, h[, considered, class, visibility]`."""

import csv
import math
import re
from array import array
from contextlib import suppress
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.datasets import labelfile

FRAME, ID, BOX, CONSIDERED, CLASS, VISIBILITY = 0, 1, slice(2, 6), 6, 7, 8

_WIDTHS = range(6, 11)
_LARGEST = 1e9
"""Of a frame's number, or an id."""
_NAMES = ("frame.*", ".*id", "(bb)?(x|left)", "(bb)?(y|top)", "(bb)?w(idth)?", "(bb)?h(eight)?")


def read(path: Path) -> Array:
    """N×9. A value that the file doesn't give is 1, as are the last two of MOT15's world coordinates."""
    with labelfile.naming(path):
        lines = labelfile.rows(labelfile.text(path))
        rows = labelfile.clean_table(lines)
        if rows is None or not _is_sound(rows):
            rows = _parse(lines)
    given = 9 if rows.shape[1] in (8, 9) else 7
    rows = rows[:, :given]
    return np.hstack([rows, np.ones((len(rows), 9 - rows.shape[1]))])


def _is_sound(rows: Array) -> bool:
    keys = rows[:, :2]
    return rows.shape[1] in _WIDTHS and bool((keys == np.round(keys.clip(-_LARGEST, _LARGEST))).all())


def _parse(lines: list[str]) -> Array:
    rows, width = array("d"), 0
    for number, line in enumerate(lines, start=1):
        cells = _cells(line)
        # A comment that parts as many words as a row may be a header in another order.
        is_comment = line.lstrip().startswith("#") and len(re.split("[,;\t]", line)) < len(_NAMES)
        if not any(cells) or is_comment or line.startswith("sep=") or (not rows and _is_header(cells)):
            continue
        with suppress(ValueError):
            row = [float(cell) if cell else math.nan for cell in cells]
            is_sound = len(row) in _WIDTHS and all(
                key.is_integer() and abs(key) <= _LARGEST for key in row[:2]
            )
            if is_sound and len(row) == (width := width or len(row)):
                rows.extend(row)
                continue
        raise ValueError(
            f"line {number}: expected frame, id, x, y, w, h and up to four more numbers, as many on "
            f"each line, but found {line.strip()[:60]!r}."
        )
    return np.array(rows).reshape(-1, width or 9)


def _cells(line: str) -> list[str]:
    mark = next((mark for mark in ";\t," if mark in line), " ")
    line = line.rstrip(",; \t")
    if mark != ",":  # Then a comma is a decimal one.
        line = line.replace(",", ".")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=mark, skipinitialspace=True))]


def _is_header(cells: list[str]) -> bool:
    """Only one that names the columns in MOT's order."""
    names = [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]
    return len(names) >= len(_NAMES) and all(map(re.fullmatch, _NAMES, names))
