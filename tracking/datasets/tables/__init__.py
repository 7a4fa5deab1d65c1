"""Facts about the benchmarks that their downloads lack. Each file credits its source."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib import resources

from tracking.boxes import Array


@dataclass(frozen=True)
class Facts:
    name: str
    """As the benchmark spells it."""
    images: range
    """The numbers of the images that are scored."""
    size: tuple[int, int]
    """Their width and height."""
    attributes: frozenset[str]

    def scored(self, rows: Array) -> Array:
        """Tiger1's rows start at image 1, and its scores at 6."""
        return rows[self.images[0] - 1 :] if len(rows) == self.images[-1] else rows


@cache
def sequences(benchmark: str) -> dict[str, Facts]:
    """The test sequences of `otb`, `uav123`, `lasot` or `vot2018`, by their names in lower case."""
    return {
        name.lower(): Facts(
            name, range(int(first), int(last) + 1), (int(w), int(h)), frozenset(flags.split())
        )
        for name, first, last, w, h, flags in csv.reader(_lines(f"{benchmark}.csv")[1:])
    }


@cache
def vot_exclude() -> frozenset[str]:
    """GOT-10k's training videos that a tracker must not learn from, if it is scored on VOT."""
    numbers = " ".join(_lines("got10k-vot-exclude.txt")).split()
    return frozenset(f"GOT-10k_Train_{int(number):06}" for number in numbers)


def _lines(name: str) -> list[str]:
    text = resources.files(__name__).joinpath(name).read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]
