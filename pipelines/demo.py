"""The demo's workspace and its generated clips."""

from pathlib import Path

from pipelines.workspace import Workspace, datasets, is_workspace
from pipelines.workspace.create import create
from tracking.datasets import boxfile, generated
from tracking.errors import UserError
from tracking.files import replacing

# For each role: how many clips, and the frames in each.
CLIPS = {"train": (30, 50), "test": (6, 100)}


def prepare(folder: Path) -> Workspace:
    """Makes what is missing, so that a second demo takes over from the first."""
    marker = Workspace(folder).isolation_marker
    if not marker.exists() and folder.exists() and any(path != marker.parent for path in folder.iterdir()):
        raise UserError(f"{folder} is not empty. Give the demo a new folder: `trackpipe demo DIR`.")
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.touch()
    if not is_workspace(folder):
        create(folder)
    workspace = Workspace.find(folder)
    for seed, (role, (count, frames)) in enumerate(CLIPS.items()):
        source = workspace.root / "clips" / role
        if not source.exists():
            with replacing(source) as draft:
                generated.write_clips(draft, count, frames, seed)
        datasets.add(workspace, f"generated-{role}", source, role=role)
    return workspace


def example(workspace: Workspace) -> tuple[Path, str]:
    """A test clip, from the workspace's root, and its first box."""
    clip = min((workspace.root / "clips" / "test").glob("*.mp4"))
    box = boxfile.read(clip.with_suffix(".txt"))[0]
    return clip.relative_to(workspace.root), ",".join(f"{value:g}" for value in box)
