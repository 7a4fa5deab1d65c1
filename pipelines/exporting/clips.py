"""The workspace's videos that an export runs on. They come from the last split, up to date or not."""

import numpy as np

from pipelines.graph import Graph
from pipelines.job import Job
from pipelines.services.processes import Stop
from pipelines.stages import split_files
from pipelines.workspace import Workspace, params_file
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError
from tracking.export.validation import MAX_FRAMES

MOST_VALIDATED, MOST_CALIBRATED = 50, 24


def for_export(int8: bool) -> tuple[list[Sequence], list[Sequence] | None]:
    """Those to validate on and, for int8, those to calibrate on. Only int8 insists on any."""
    try:
        workspace = Workspace.find()
    except UserError as error:
        if int8:
            raise UserError(f"--int8 needs training and validation video. {error}") from error
        return [], None
    held_out = videos(workspace, "val", MOST_VALIDATED)
    if not int8:
        return held_out, None
    calibration = videos(workspace, "train", MOST_CALIBRATED)
    for role, found in (("train", calibration), ("val", held_out)):
        if not found:
            raise UserError(
                f"--int8 needs video with the role {role}, and the workspace's last split has none. "
                f"Run `trackpipe run split`, after `trackpipe data add --role {role}` if need be."
            )
    return held_out, calibration


def videos(workspace: Workspace, role: str, most: int) -> list[Sequence]:
    """Spread evenly over the role's datasets. A test set is only ever given as `test`."""
    if not (workspace.root / split_files.file(role)).exists():
        return []
    params = params_file.read(workspace)
    with workspace.locked(), Graph.open(workspace, params.storage) as graph:
        job = Job("export", workspace, params, graph.shards, "", workspace.scratch, Stop())
        parts = split_files.read(job, role)
    allowed = [
        n for n, own in params.datasets.items() if role == "test" or "test" not in (own.role, own.split)
    ]
    stored = [one for part in parts if part.dataset in allowed for one in part.scorable]
    picks = np.linspace(0, len(stored), min(most, len(stored)), endpoint=False).astype(int)
    chosen = (stored[at].sequence() for at in picks)
    return [s for s in chosen if s.is_scorable and s.visible[s.start : s.start + MAX_FRAMES].sum() > 1]
