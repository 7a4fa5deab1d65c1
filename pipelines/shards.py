"""Shards live in DVC's cache, named by MD5. This is the one module that knows that cache's layout.

Workers write them there directly, so they are no stage's output. A `.dvc` file for each dataset lets
`dvc push`, `pull` and `gc` handle them all the same.
"""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from tracking.errors import UserError
from tracking.files import replacing


@dataclass(frozen=True)
class Shards:
    objects: Path
    """The cache's `files/md5` folder."""

    def has(self, md5: str) -> bool:
        return self._place(md5).is_file()

    def path(self, md5: str, dataset: str) -> Path:
        if not self.has(md5):
            raise UserError(
                f"A shard of {dataset} is not in DVC's cache. Fetch it with `dvc pull`, "
                f"or pack it again with `dvc repro --force ingest@{dataset}`."
            )
        return self._place(md5)

    def add(self, file: Path, suffix: str = "") -> str:
        """Moves a file in, and returns its name."""
        with file.open("rb") as data:
            name = hashlib.file_digest(data, "md5").hexdigest() + suffix
        if not self.has(name):
            with replacing(self._place(name)) as draft:
                shutil.move(file, draft)
                draft.chmod(0o444)
        return name

    def track(self, md5s: list[str], pointer: Path, scratch: Path) -> None:
        """Writes the `.dvc` file of a folder that holds these shards."""
        md5s = sorted(set(md5s))
        listing = scratch / f"{pointer.stem}.dir"
        listing.write_text(json.dumps([{"md5": md5, "relpath": f"{md5}.arrow"} for md5 in md5s]))
        folder = {
            "md5": self.add(listing, ".dir"),
            "size": sum(self._place(md5).stat().st_size for md5 in md5s),
            "nfiles": len(md5s),
            "hash": "md5",
            "path": pointer.stem,
        }
        with replacing(pointer, scratch) as draft:
            draft.write_text(json.dumps({"outs": [folder]}, indent=1) + "\n")  # JSON is YAML too.

    def _place(self, name: str) -> Path:
        return self.objects / name[:2] / name[2:]


def pointer_file(root: Path, dataset: str) -> Path:
    return root / "data" / "shards" / f"{dataset}.dvc"
