import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking.datasets import boxfile
from tracking.errors import UserError

CLEAN = [[1, 2.5, 30, 40], [np.nan] * 4, [5, 6, 7, 8]]


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,30,40\nNaN,NaN,NaN,NaN\n5,6,7,8\n",
        "1\t2.5\t30\t40\r\nnan\tnan\tnan\tnan\r\n5\t6\t7\t8\r\n\r\n\r\n",
        "1 2.5  30 40\nNaN\n 5 6 7 8",
        "\ufeffx,y,w,h\n1, 2.5, 30, 40\n,,,\n5, 6, 7, 8\n",
        "# y,x,h,w\n2.5\t1\t40\t30\n\t\t\t\n6\t5\t8\t7\n",
        'sep=,\nframe,x,y,w,h,note\n7,1,2.5,30,40,"in, out"\n8,,,,,behind a post\n9,5,6,7,8\n',
        "1;2,5;30;40\n;;;\n5;6;7;8\n",
        '"Width","Height","Left","Top"\n"30","40","1","2.5"\n"","","",""\n"7","8","5","6"\n',
        "# boxes\n[1, 2.5, 30, 40]\n#N/A,#N/A,#N/A,#N/A\n[5, 6, 7, 8]\n",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "boxes").write_bytes(text.encode())
    np.testing.assert_array_equal(boxfile.read(tmp_path / "boxes"), CLEAN)


@pytest.mark.parametrize(
    "line", ["1,2,3", "0,1,2,3,4", "1,2,three,4", "x1,y1,x2,y2", "# cx,cy,w,h", "1,5,2,5,3,5,4,5"]
)
def test_an_ambiguous_line_is_named(line, tmp_path):
    (tmp_path / "boxes").write_text(f"\n{line}\n")
    with pytest.raises(UserError, match="line 2"):
        boxfile.read(tmp_path / "boxes")


def test_numbered_frames_must_all_be_there():
    with pytest.raises(ValueError, match="line 3: frame 5 follows 0"):
        boxfile.parse("frame,x,y,w,h\n0,1,2,3,4\n5,1,2,3,4")


@given(
    st.lists(st.tuples(*[st.floats(-1e4, 1e4)] * 4), min_size=1),
    st.sampled_from([",", ", ", ";", " ", "\t"]),
)
def test_any_numbers_come_back(rows, separator):
    text = "\n".join(separator.join(map(repr, row)) for row in rows)
    np.testing.assert_array_equal(boxfile.parse(text), rows)
