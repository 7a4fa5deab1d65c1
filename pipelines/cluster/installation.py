"""What is installed on a node. It travels by value and needs only the standard library, so all can run it."""

import hashlib
import platform
import re
from importlib import metadata, util
from pathlib import Path

Installation = dict[str, str]
"""Each package's version, and the hash of each of trackpipe's files."""


def dependencies() -> list[str]:
    """Less the extras, and those that only some kinds of machine have."""
    required = (line for line in metadata.requires("trackpipe") or [] if ";" not in line)
    return [re.split(r"[^\w.-]", line)[0] for line in required]


def of_this_node(packages: list[str]) -> Installation:
    found = {"Python": platform.python_version(), **{name: _version(name) for name in packages}}
    for package in ("tracking", "pipelines"):
        if (spec := util.find_spec(package)) and spec.origin:
            root = Path(spec.origin).parent
            for file in (file for kind in ("py", "csv", "txt") for file in root.rglob(f"*.{kind}")):
                found[file.relative_to(root.parent).as_posix()] = hashlib.sha256(
                    file.read_bytes()
                ).hexdigest()
    return found


def _version(package: str) -> str:
    try:  # A head may have PyTorch's +cpu build, and its GPU nodes another.
        return metadata.version(package).partition("+")[0]
    except metadata.PackageNotFoundError:
        return "none"
