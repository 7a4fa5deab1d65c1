import zipfile

import pytest

from tracking.errors import UserError
from tracking.media import zipped
from tracking.scoring import zips


@pytest.mark.parametrize("method", ["STORED", "DEFLATED", "BZIP2", "LZMA", "ZSTANDARD"])
def test_damage_is_named_whatever_the_compression(tmp_path, method):
    with zipfile.ZipFile(file := tmp_path / "clip.zip", "w", getattr(zipfile, f"ZIP_{method}")) as archive:
        archive.writestr("0.jpg", bytes(range(256)) * 9)
    whole = file.read_bytes()
    file.write_bytes(whole[:35] + b"\xff" * 20 + whole[55:])  # The member's data starts at 35.
    with pytest.raises(UserError, match=r"clip\.zip/0\.jpg is corrupt"):
        zipped.frames(file)[0].read_bytes()
    with pytest.raises(UserError, match="can't be read as a zip"):
        zips.read(file)
