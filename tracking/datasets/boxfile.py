"""Text files with one `x, y, w, h` a line."""

import csv
import math
import re
from array import array
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tracking.boxes import Array
from tracking.datasets import labelfile

_ABSENT = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_COORDINATE = re.compile(
    r"(c|cent(er|re))?_?[xy]_?(\d|c|cent(er|re)|min|max)?|[wh]|width|height|left|top|right|bottom",
    re.IGNORECASE,
)
_COLUMN_NAMES = (
    {"x", "left", "xmin", "x1", "x0"},
    {"y", "top", "ymin", "y1", "y0"},
    {"w", "width"},
    {"h", "height"},
)


def read(path: Path) -> Array:
    """The rows as they are written, N×4. Blank lines and `#` comments are no rows; empty cells are NaN."""
    with labelfile.naming(path):
        return parse(labelfile.text(path))


def parse(text: str) -> Array:
    lines = labelfile.rows(text)
    if (clean := labelfile.clean_table(lines)) is not None and clean.shape[1] == 4:
        return clean
    rows = array("d")
    header: _Header | None = None
    for number, line in enumerate(lines, start=1):
        if line.lstrip().startswith("#") and not line.lower().startswith("#n/a"):
            line = line.lstrip("# ")  # NumPy writes a header as a comment.
            if rows or not all(_COORDINATE.fullmatch(cell) for cell in _cells(line)):
                continue
        if line.startswith("sep=") or (not line.strip() and line.count("\t") < 3):
            continue
        if not rows and not header and (header := _Header.of(line)):
            continue
        try:
            rows.extend(_numbers(header.pick(line) if header else _cells(line), line))
        except (ValueError, csv.Error) as error:
            raise ValueError(f"line {number}: {error}") from error
    return np.array(rows, dtype=float).reshape(-1, 4)


def _numbers(cells: list[str], line: str) -> list[float]:
    with suppress(ValueError):
        row = [np.nan if cell.lower() in _ABSENT else float(cell) for cell in cells]
        if all(map(math.isnan, row)) and row:
            return [np.nan] * 4
        if len(row) == 4:
            return row
    raise ValueError(
        f"expected the four numbers x, y, w, h or a header that names them, but found {line.strip()[:60]!r}."
    )


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").strip(" []()")
    if ";" in line or (len(re.split(r"\s+", line.strip())) == 4 and not re.search(r",\s|\s,", line)):
        line = line.replace(",", ".")  # Something else parts the numbers, so a comma is a decimal one.
    cells = re.split(r"\s*[,;]\s*|\s+", line.strip())
    while len(cells) > 4 and not cells[-1]:
        cells.pop()
    return cells


@dataclass
class _Header:
    """Says which columns hold the box. Others are ignored, but for a frame number, which must count up."""

    names: list[str]
    columns: list[int]
    delimiter: str | None
    last_frame: float | None = None

    @classmethod
    def of(cls, line: str) -> Self | None:
        delimiter = next((mark for mark in ";\t," if mark in line), None)
        names = [re.sub(r'[\s"_-]', "", cell.lower()) for cell in line.split(delimiter)]
        while not names[-1] and len(names) > 4:
            names.pop()
        found = [[at for at, name in enumerate(names) if name in known] for known in _COLUMN_NAMES]
        return cls(names, [at for [at] in found], delimiter) if all(len(f) == 1 for f in found) else None

    def pick(self, line: str) -> list[str]:
        if len(self.names) == 4:
            cells = _cells(line)
        elif self.delimiter:
            cells = [
                c.strip() for c in next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
            ]
            cells = cells if self.delimiter == "," else [cell.replace(",", ".") for cell in cells]
        else:
            cells = line.split()
        if len(cells) <= max(self.columns) or any(cells[len(self.names) :]):
            return cells if len(self.names) == 4 else []
        if frame := dict(zip(self.names, cells, strict=False)).get("frame"):
            if self.last_frame is not None and float(frame) != self.last_frame + 1:
                raise ValueError(
                    f"frame {frame} follows {self.last_frame:g}. Give one row for each, in order."
                )
            self.last_frame = float(frame)
        return [cells[column] for column in self.columns]


def write(path: Path, boxes: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, boxes, fmt="%.3f", delimiter=",")
