"""A schedule's own workspace. It follows a git ref, and keeps the records of its runs from tick to tick."""

import re
import tempfile
from pathlib import Path

from dvc.config import Config

from pipelines.shards import default_remote
from pipelines.workspace import Workspace, git, is_workspace, params_file, sources
from tracking.errors import UserError, refuse

_OWN = ("dvc.lock", "pins.yaml", "data/shards", "metrics")


def update(folder: Path, repository: str, ref: str) -> str:
    """Returns the commit. Call it under the schedule's lock."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(".git/*.lock"):  # A killed git leaves them.
        stale.unlink()
    git.run(folder, "init", "--quiet")
    git.run(folder, "config", "remote.origin.url", repository)
    git.run(folder, "fetch", "--quiet", "--no-tags", "--", "origin", ref)
    commit = git.run(folder, "rev-parse", "FETCH_HEAD^{commit}")
    theirs = (".", *(f":(exclude){path}" for path in _OWN))
    git.run(folder, "restore", f"--source={commit}", "--staged", "--worktree", "--", *theirs)
    git.run(folder, "update-ref", "--no-deref", "HEAD", commit)
    if not (is_workspace(folder) and (folder / "params.yaml").exists() and (folder / ".dvc").exists()):
        raise UserError(f"{ref} holds no workspace. Commit what `git status` shows, and push it.")
    return commit


def checked(workspace: Workspace, ref: str | None, repository: str | None) -> dict[str, str]:
    """Fetches the ref as a tick will, and checks what it holds."""
    root = workspace.root
    if not repository:
        has_origin = "origin" in git.run(root, "remote").split()
        repository = git.run(root, "remote", "get-url", "origin") if has_origin else str(root)
        repository = str((root / repository).resolve()) if (root / repository).exists() else repository
    elif Path(repository).exists():
        repository = str(Path(repository).resolve())
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", repository):
        raise UserError(
            "The repository's address holds a login, which Prefect would show. Give one without it, with "
            "--repository, and let the worker's git supply the password."
        )
    ref = ref or git.run(root, "branch", "--show-current") or "HEAD"
    with tempfile.TemporaryDirectory() as folder:
        try:
            update(Path(folder), repository, ref)
        except UserError as error:
            raise UserError(
                f"Can't run {ref} of {repository}. Commit it, and push it there. {error}"
            ) from error
        params = params_file.read(Workspace(Path(folder)))
        if params.project != params_file.read(workspace).project or not params.shares():
            raise UserError(
                f"{ref} has another project, or no training data. Commit params.yaml, and push it."
            )
        if default_remote(Config(f"{folder}/.dvc")) != default_remote(Config(str(root / ".dvc"))):
            raise UserError(
                f"{ref} names another DVC remote than this workspace, or none. Add it without --local "
                "and not by a relative path, and commit .dvc/config."
            )
        located = {name: sources.located(d.source, Path(folder)) for name, d in params.datasets.items()}
        refuse(
            "A schedule's checkout wouldn't have these. Add them from a bucket, or from another folder",
            [name for name, source in located.items() if folder in source and sources.is_gone(source)],
        )
    return {"repository": repository, "ref": ref}
