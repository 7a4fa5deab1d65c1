"""Making a workspace."""

import re
import subprocess
import unicodedata
from pathlib import Path

from pipelines.workspace import Workspace, params_file, pins
from pipelines.workspace.params import AllParams
from pipelines.workspace.upgrade import GRAPH
from tracking import presets
from tracking.errors import UserError, refuse
from tracking.files import replacing

DVC_CONFIG = """\
[core]
    analytics = false
    check_update = false
[cache]
    type = "reflink,hardlink,copy"
"""

IGNORED = {
    ".dvc/.gitignore": ["/config.local", "/tmp", "/cache"],
    ".dvcignore": ["/.trackpipe/", "/.venv/"],
    ".gitignore": [
        "/.trackpipe/",
        *("/data/manifests/", "/data/shards/*/*.arrow", "/data/splits/"),
        *(
            "/bundles/",
            "/curves/",
            "/dvc_plots/",
            "/models/",
            "/plots/",
            "/report/",
            "/results/",
            "/rollouts/",
        ),
    ],
}

_TAKEN = (
    *("dvc.yaml", "params.yaml", "pins.yaml", "dvc.lock", ".dvc"),
    *("data/checksums", "data/manifests", "data/shards", "data/splits"),
    *("bundles", "curves", "metrics", "models", "plots", "report", "results", "rollouts"),
)


def create(folder: Path) -> Workspace:
    """The folder may hold other files, and may be a git repository already."""
    workspace = Workspace(folder.resolve())
    root = workspace.root
    unfinished = workspace.state / "unfinished"
    half_made = ("params.yaml", "pins.yaml", ".dvc") if unfinished.exists() else ()
    refuse(
        f"A workspace would overwrite these in {root}. Move them, or choose another folder",
        [name for name in _TAKEN if (root / name).exists() and name not in half_made],
    )
    workspace.state.mkdir(parents=True, exist_ok=True)
    unfinished.touch()
    if half_made or not (root / ".git").exists():
        try:
            subprocess.run(["git", "init", "--quiet", str(root)], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise UserError(f"`git init` failed in {root}: {error}. Check that git is installed.") from error
    for name in (".dvc", "data"):
        (root / name).mkdir(exist_ok=True)
    (root / ".dvc" / "config").write_text(DVC_CONFIG)
    for name, patterns in IGNORED.items():
        with (root / name).open("a+b") as file:
            file.seek(0)
            if (lines := "\n".join([*patterns, ""]).encode()) not in file.read():
                file.write(b"\n" * bool(file.tell()) + lines)
    params = AllParams(project=_project_name(root.name), **presets.blocks("small"))
    with workspace.locked():
        params_file.write(workspace, params)
        pins.refresh(workspace, params)
        with replacing(root / "dvc.yaml") as draft:
            draft.write_bytes(GRAPH.read_bytes())
    unfinished.unlink()
    return workspace


def _project_name(folder: str) -> str:
    plain = unicodedata.normalize("NFKD", folder).encode("ascii", "ignore").decode()
    name = re.sub(r"[^A-Za-z0-9_]+", "-", plain).strip("-")
    return (name if name[:1].isalpha() else f"project-{name}".strip("-"))[:64]
