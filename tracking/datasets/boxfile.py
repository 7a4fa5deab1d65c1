"""Text files with one `x, y, w, h` a line."""

import re
from pathlib import Path

import numpy as np

from tracking.boxes import Array
from tracking.errors import UserError

MAX_BYTES = 256 << 20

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
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB, which is too large for a box file.")
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise UserError(f"{path}, {error}") from error


def parse(text: str) -> Array:
    rows: list[list[float]] = []
    order = [0, 1, 2, 3]
    for number, line in enumerate(text.splitlines(), start=1):
        if line.lstrip().startswith("#") and not line.lower().startswith("#n/a"):
            line = line.lstrip("# ")  # NumPy writes a header as a comment.
            if rows or not all(_COORDINATE.fullmatch(cell) for cell in _cells(line)):
                continue
        if not line.strip() and line.count("\t") < 3:
            continue
        cells = _cells(line)
        if not rows and (named := _column_order(cells)):
            order = named
            continue
        try:
            row = [np.nan if cell.lower() in _ABSENT else float(cell) for cell in cells]
        except ValueError:
            row = []
        if row and np.isnan(row).all():
            row = [np.nan] * 4
        if len(row) != 4:
            raise ValueError(
                f"line {number}: expected the four numbers x, y, w, h or a header that names them, "
                f"but found {line.strip()[:60]!r}."
            )
        rows.append([row[column] for column in order])
    return np.array(rows, dtype=float).reshape(-1, 4)


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").strip(" []()")
    if ";" in line or (len(re.split(r"\s+", line.strip())) == 4 and not re.search(r",\s|\s,", line)):
        line = line.replace(",", ".")  # Something else parts the numbers, so a comma is a decimal one.
    cells = re.split(r"\s*[,;]\s*|\s+", line.strip())
    while len(cells) > 4 and not cells[-1]:
        cells.pop()
    return cells


def _column_order(cells: list[str]) -> list[int] | None:
    names = [re.sub(r"[_-]", "", cell.lower()) for cell in cells]
    order = [at for known in _COLUMN_NAMES for at, name in enumerate(names) if name in known]
    return order if len(cells) == 4 and sorted(order) == [0, 1, 2, 3] else None


def write(path: Path, boxes: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, boxes, fmt="%.3f", delimiter=",")
