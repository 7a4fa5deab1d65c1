"""A training's curve as CSV: a row for each point, with its `step` and its losses."""

import csv
from pathlib import Path

Point = dict[str, float]


def write(path: Path, curve: list[Point]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(curve[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(curve)


def read(path: Path) -> list[Point]:
    with path.open(newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
