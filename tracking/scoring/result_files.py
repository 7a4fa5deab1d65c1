"""The text of result files: a row for each frame, in the benchmark's own coordinates."""

from array import array
from io import StringIO

import numpy as np

from tracking.boxes import Array
from tracking.datasets import boxfile
from tracking.datasets.vot import region_rows, upright_boxes
from tracking.scoring.protocols.base import Protocol
from tracking.scoring.protocols.vot import Vot2018
from tracking.scoring.results import Code, Result, Runs


def texts(protocol: Protocol, name: str, runs: Runs) -> dict[str, str]:
    """A sequence's files by their paths, with its times if the benchmark takes them."""
    first = protocol.result_file.replace("_001", "_{run:03}")
    files = {
        first.format(name=name, run=n): _text(protocol, result) for n, result in enumerate(runs, start=1)
    }
    if protocol.time_file and (times := [result.seconds for result in runs if result.seconds is not None]):
        files[protocol.time_file.format(name=name)] = _table(np.column_stack(times), "%.6f")
    return files


def parse(protocol: Protocol, text: str) -> Result:
    """Raises a `ValueError` that names the line."""
    return (
        _parse_regions(text)
        if isinstance(protocol, Vot2018)
        else Result(boxfile.parse(text) - protocol.origin)
    )


def _text(protocol: Protocol, result: Result) -> str:
    text = _table(result.boxes + protocol.origin, "%.3f")
    if result.codes is None:
        return text
    rows = zip(result.codes.tolist(), text.splitlines(), strict=True)
    return "".join(f"{box if code == Code.TRACKED else code}\n" for code, box in rows)


def _table(numbers: Array, style: str) -> str:
    np.savetxt(text := StringIO(), numbers, fmt=style, delimiter=",")
    return text.getvalue()


def _parse_regions(text: str) -> Result:
    rows, codes = array("d"), []
    for number, row, line in region_rows(text):
        if row in ([Code.SKIPPED], [Code.STARTED], [Code.FAILED]):
            codes.append(int(row.pop()))
        elif len(row) in (4, 8):
            codes.append(Code.TRACKED)
        else:
            raise ValueError(f"line {number}: expected 0, 1, 2, a box or four corners, but found {line!r}.")
        rows.extend(row + [np.nan] * (8 - len(row)))
    if codes and next(filter(None, codes), None) != Code.STARTED:
        raise ValueError("line 1: expected a 1, as in a run with resets. One pass can't be scored as VOT's.")
    polygons = np.array(rows).reshape(-1, 8)
    return Result(upright_boxes(polygons), codes=np.array(codes, np.int8), polygons=polygons)
