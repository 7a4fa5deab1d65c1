"""Label files as text, numbers, flags or XML. Whatever is wrong with one is a `UserError` that names it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from tracking.boxes import Array
from tracking.errors import UserError

MAX_BYTES = 256 << 20
MAX_ROWS = 2_000_000
MAX_ROW_LENGTH = 10_000
MAX_ELEMENTS = 5_000_000

_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # Those of `str.splitlines`.


def text(path: Path) -> str:
    try:
        return _bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def names(path: Path) -> list[str]:
    """A list with one name a line."""
    with naming(path):
        return [line.strip() for line in rows(text(path)) if line.strip()]


def rows(content: str) -> list[str]:
    """A table's lines. Past a limit it raises a `ValueError` that names the line."""
    if len(content) > MAX_ROWS and sum(map(content.count, _LINE_ENDS)) - content.count("\r\n") > MAX_ROWS:
        raise ValueError(
            f"line {MAX_ROWS + 1:,}: that is past the limit. Cut the video and its rows into parts."
        )
    lines = content.rstrip("\r\n").splitlines()
    if len(longest := max(lines, key=len, default="")) > MAX_ROW_LENGTH:
        raise ValueError(
            f"line {lines.index(longest) + 1}: it has over {MAX_ROW_LENGTH:,} characters. "
            "Give each box a line of its own."
        )
    return lines


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Turns a parser's `ValueError`, which names the line, into the user's error."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{path}, {error}") from error


def clean_table(lines: list[str]) -> Array | None:
    """The numbers, if they are evenly parted and there is nothing else. Most files are so, and it's fast."""
    first = next(filter(None, lines), "")
    delimiter = next((mark for mark in ",\t" if mark in first), " ")
    if first and first.count(delimiter) * len(lines) <= 10 * MAX_ROWS:  # No table of ours has more numbers.
        kinds = (float,) if "." in lines[-1] else (int, float)  # Whole numbers parse three times as fast.
        for kind in kinds:
            with suppress(ValueError):
                return np.loadtxt(lines, kind, delimiter=delimiter, comments=None, ndmin=2).astype(float)
    return None


def flags(path: Path, frames: int) -> Array:
    """One whole number for each frame, in a line or a column."""
    content = text(path)
    marks = np.frombuffer(content.replace("\r", "").strip().encode(), np.uint8)
    digits, between = marks[::2] - ord("0"), marks[1::2].tobytes()
    if len(digits) == frames and (digits < 10).all() and not between.translate(None, b",\n"):
        return digits.astype(int)  # Most files are so, and it's fast.
    cells = content.replace(",", " ").replace(";", " ").split(maxsplit=MAX_ROWS)
    if len(cells) != frames:
        raise UserError(f"{path} has {len(cells)} flags for {frames} boxes. Unpack the dataset again.")
    try:
        return np.array(cells, dtype=int)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{path} holds more than whole numbers. Unpack the dataset again.") from error


def xml(path: Path) -> ElementTree.Element:
    if (data := _bytes(path)).count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        raise UserError(
            f"{path} has over {MAX_ELEMENTS:,} elements. Cut the video and its labels into parts."
        )
    try:
        return ElementTree.fromstring(data, ElementTree.XMLParser(target=_WithoutDoctype()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UserError(f"{path} can't be read as XML: {error}. Export or unpack it again.") from error


class _WithoutDoctype(ElementTree.TreeBuilder):
    """Entities, which can swell a file or read another, are declared in a DOCTYPE. No export has one."""

    def doctype(self, name: str, public: str | None, system: str | None) -> None:
        raise ValueError("it has a DOCTYPE")


def _bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError as error:
        raise UserError(f"{path} is missing. Put it back, or unpack the dataset again.") from error
    if len(data) > MAX_BYTES:
        raise UserError(
            f"{path} is over {MAX_BYTES >> 20} MB, which is too large for a label file. "
            "Move it away, or cut the video and its labels into parts."
        )
    return data
