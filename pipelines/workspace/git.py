"""Calling git."""

import os
import re
import subprocess
from pathlib import Path

from tracking.errors import UserError

_SECONDS = 600


def run(folder: Path, *arguments: str, **variables: str) -> str:
    """Git gets no terminal, so that it fails where it would ask for a password."""
    try:
        result = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise UserError(
            f"`git {arguments[0]}` took over {_SECONDS // 60} minutes. Check the network, and try again."
        ) from None
    if result.returncode:
        cause = re.sub(r"://[^/\s]*@", "://", " ".join(result.stderr.split()))
        raise UserError(f"`git {arguments[0]}` failed: {cause.rstrip('.')}. Mend that, and try again.")
    return result.stdout.strip()
