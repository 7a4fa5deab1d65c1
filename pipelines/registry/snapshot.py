"""The small files that say how a version was made, and keeping them and their artifacts safe."""

from pathlib import Path

from ruamel.yaml import YAML

from pipelines import terminal
from pipelines.workspace import Workspace, git
from tracking.errors import UserError

_PATTERNS = (
    *("dvc.yaml", "dvc.lock", "params.yaml", "pins.yaml", ".dvcignore", ".dvc/.gitignore"),
    *("data/checksums/*.json", "data/shards/*.dvc", "metrics/*.json"),
)
_AUTHOR = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "trackpipe", "EMAIL": "trackpipe@localhost"}.items()
}


def files(workspace: Workspace) -> list[Path]:
    """From the workspace's root."""
    found = (file for pattern in _PATTERNS for file in sorted(workspace.root.glob(pattern)))
    return [file.relative_to(workspace.root) for file in found]


def outputs(lock: Path) -> dict[str, str]:
    """The name in DVC's cache of each output in a dvc.lock, by its path."""
    stages = YAML(typ="safe").load(lock)["stages"].values()
    return {out["path"]: out["md5"] for stage in stages for out in stage.get("outs", []) if "md5" in out}


def tag(workspace: Workspace, name: str) -> None:
    """Commits them through an index of its own. The commit has no parent, so a push takes nothing else."""
    if git.run(workspace.root, "tag", "--list", name):
        return
    index = {"GIT_INDEX_FILE": str(workspace.scratch / "git-index"), **_AUTHOR}
    git.run(workspace.root, "read-tree", "--empty", **index)
    git.run(workspace.root, "update-index", "--add", "--", *map(str, files(workspace)), **index)
    tree = git.run(workspace.root, "write-tree", **index)
    commit = git.run(workspace.root, "commit-tree", "--no-gpg-sign", "-m", f"Record {name}", tree, **index)
    git.run(workspace.root, "update-ref", f"refs/tags/{name}", commit)


def push_tag(workspace: Workspace, name: str) -> bool:
    """To `origin`, if there is one. A failure is only reported, since the registry has the same files."""
    if "origin" not in git.run(workspace.root, "remote").split():
        return True
    try:
        if not git.run(workspace.root, "ls-remote", "origin", f"refs/tags/{name}"):
            git.run(workspace.root, "push", "--no-verify", "--no-follow-tags", "origin", f"refs/tags/{name}")
    except UserError as error:
        terminal.err.print(f"The tag {name} wasn't pushed, so the next run tries again. {error}")
        return False
    return True
