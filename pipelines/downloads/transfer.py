"""A download under way, which outlives the process that began it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from pipelines.downloads import disk
from pipelines.downloads.parts import Part
from pipelines.downloads.retries import Setback


@dataclass(frozen=True)
class Transfer:
    part: Part
    folder: Path
    report: Callable[[int, int | None], None]
    """Takes the bytes so far and the size. It raises when the run is being stopped."""

    @property
    def whole(self) -> Path:
        """The file, which appears when its last byte has come."""
        return self.folder / "whole"

    @property
    def _growing(self) -> Path:
        return self.folder / "growing"

    @property
    def _version_file(self) -> Path:
        return self.folder / "version"

    def received(self) -> int:
        return sum(file.stat().st_size for file in (self._growing, self.whole) if file.exists())

    def version(self) -> str:
        """The server's name for the content that the bytes belong to. Without one, they can't be added to."""
        return self._version_file.read_text(encoding="utf-8") if self._version_file.exists() else ""

    def restart(self, version: str = "") -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._growing.write_bytes(b"")
        self._version_file.write_text(version, encoding="utf-8")

    def extend(self, chunks: Iterable[bytes], size: int | None) -> None:
        """Appends the rest of a file of `size` bytes, if the size is known."""
        received, purpose = self.received(), f"Downloading {self.part.name}"
        if size is not None:
            unpacked = size if self.part.packed else 0
            disk.require_room(self.folder, size - received + unpacked, purpose)
        with self._growing.open("ab") as out:
            for chunk in chunks:
                disk.require_room(self.folder, len(chunk), purpose)
                received += out.write(chunk)
                out.flush()
                self.report(received, size)
        if size is not None and received != size:
            raise Setback(f"{received:,} of {size:,} bytes came")
        self._growing.replace(self.whole)
