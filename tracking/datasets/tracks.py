"""What the layouts with several of a user's targets in one video share."""

from collections.abc import Iterable
from pathlib import Path

from tracking.boxes import Array
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.media.footage import Footage

Track = tuple[str, Array, Array]
"""An id, and a box and a `Flag` for each frame."""

MAX_TRACK_FRAMES = 100_000_000
"""Each track has a row for every frame of its video, of 33 bytes."""


def require_size(labels: Path, tracks: int, frames: int) -> None:
    if tracks * frames > MAX_TRACK_FRAMES:
        raise UserError(
            f"{labels} has {tracks:,} tracks in {frames:,} frames, and their product is over "
            f"{MAX_TRACK_FRAMES:,}. Cut the video and its labels into parts."
        )


def sequences(
    labels: Path, name: str, group: str, footage: Footage, tracks: Iterable[Track]
) -> list[Sequence]:
    """One for each track that shows in two frames or more. Less is a detection, with nothing to follow."""
    found = (Sequence(f"{name}-{key}", group, footage, boxes, flags) for key, boxes, flags in tracks)
    if not (followed := [sequence for sequence in found if sequence.is_scorable]):
        raise UserError(f"{labels} has no track that shows in two frames. Label one, or move it away.")
    return followed


def only_video(folder: Path, names: list[str], labels: Path) -> Footage:
    if len(names) > 1:
        raise UserError(
            f"{labels} could belong to any of {', '.join(names)}. Give each video its own folder."
        )
    return Footage((folder / names[0],), is_video=True)
