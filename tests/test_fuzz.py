"""A damaged file is read, or refused with a message. `make fuzz` tries many more."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pipelines.workspace import params_file
from pipelines.workspace.create import create
from tests.tracking.datasets.writers import WRITERS
from tracking.datasets import boxfile, layouts, motfile
from tracking.errors import UserError
from tracking.scoring import result_files
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.results import Code, Result

LABELS = {".txt", ".csv", ".xml", ".json", ".ini", ".label", ".tag", ""}
PIECES = [
    *",;\t \n\r\"'#-.:=[]{}<>/&*!|%0\0\ufeff\x0c",
    *("nan", "inf", "1e999", "9" * 30, "-1", "0.5", "null", "[]", "{}", "é", "x,y,w,h\n", "frame", "\n\n"),
    *("2027-13-45", "!!int ", "<<: ", "? ", "- ", "[" * 2000),
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 1 << 20),
        st.sampled_from([0, 0, 1, 1, 2, 5, 30, 1 << 20]),
        st.sampled_from(["", *PIECES]).map(str.encode) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    for place, removed, added in edits:
        at = place % (len(data) + 1)
        data = data[:at] + added + data[at + removed :]
    return data


@pytest.mark.parametrize("layout", [name for name in layouts.LAYOUTS if name != "uav123"])  # As uav123-10fps.
def test_a_damaged_label_file(layout, tmp_path):
    splits = WRITERS[layout](tmp_path)
    files = sorted(file for file in tmp_path.rglob("*") if file.is_file() and file.suffix in LABELS)

    @given(st.sampled_from(files), EDITS)
    def check(file, edits):
        file.write_bytes(damaged(before := file.read_bytes(), edits))
        try:
            for split in splits:
                with suppress(UserError):
                    for sequence in layouts.read(tmp_path, layout, split):
                        assert sequence.boxes.shape[1:] == (4,) and len(sequence.visible) == len(
                            sequence.boxes
                        )
        finally:
            file.write_bytes(before)

    check()


@pytest.mark.parametrize("protocol", ["otb", "vot2018"])
@given(edits=EDITS)
def test_a_damaged_result_file(protocol, edits):
    codes = np.array([Code.STARTED, Code.TRACKED, Code.FAILED]) if protocol == "vot2018" else None
    result = Result(np.arange(12.0).reshape(3, 4), codes=codes)
    [text] = result_files.texts(PROTOCOLS[protocol], "one", [result]).values()
    text = damaged(text.encode(), edits).decode(errors="replace")
    try:
        assert result_files.parse(PROTOCOLS[protocol], text).boxes.shape[1:] == (4,)
    except ValueError as error:
        assert str(error).startswith("line ")


def test_a_damaged_params_file(tmp_path):
    workspace = create(tmp_path)
    whole = b"seed: 3\ntrackers: [gfetrack]\ndatasets:\n  a: {source: b, layout: clips, role: train}\n"
    whole += b"fqtrack:\n  training:\n    rate: 1e-3  # Ours.\n  sampling: {datasets: {a: 1}}\n"

    @given(EDITS)
    @example([(0, 1 << 20, b"seed: 2027-13-45")])
    def check(edits):
        params_file.path(workspace).write_bytes(damaged(whole, edits))
        with suppress(UserError):
            assert params_file.read(workspace).trackers

    check()


@given(
    rows=st.lists(st.tuples(*[st.integers(1, 999)] * 2, *[st.floats(-1e4, 1e4)] * 4), min_size=1, max_size=9),
    marks=st.sampled_from([(",", "."), (", ", "."), ("\t", "."), (" ", "."), (";", ","), ("\t", ",")]),
    quote=st.sampled_from(["", '"']),
    start=st.sampled_from(["", "\ufeff"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    has_header=st.booleans(),
)
def test_a_table_reads_the_same_however_it_is_saved(
    rows, marks, quote, start, end, has_header, tmp_path_factory
):
    file, (between, decimal) = tmp_path_factory.getbasetemp() / "table", marks
    for read, first in ((motfile.read, 0), (boxfile.read, 2)):
        cells = [["frame", "id", "x", "y", "w", "h"]] * has_header
        cells += [[repr(value).replace(".", decimal) for value in row] for row in rows]
        lines = (between.join(quote + cell + quote for cell in row[first:]) for row in cells)
        file.write_bytes((start + end.join(lines) + end).encode())
        np.testing.assert_array_equal(read(file)[:, : 6 - first], np.array(rows)[:, first:])


def test_settings_that_swell_through_anchors_are_refused_briefly(tmp_path):
    workspace = create(tmp_path)
    levels = "".join(f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    params_file.path(workspace).write_text(f"seed:\n  - &a0 [1]\n{levels}")
    with pytest.raises(UserError, match="seed: should be") as refusal:
        params_file.read(workspace)
    assert len(str(refusal.value)) < 500
