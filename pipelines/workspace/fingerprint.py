"""Short hashes of values and of code."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

_INSTALLED_IN = Path(__file__).parents[2]
_SHAPES_RESULTS = ("tracking.", "pipelines.stages.")


def of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def of_code(*modules: str) -> str:
    """Covers the modules, all that they import of the library, and their data; not comments or layout."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (name := pending.pop()) not in found:
            found[name], imports = _parse(name)
            pending += imports
    return of_value(found)


def _file(module: str) -> Path:
    path = _INSTALLED_IN.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    file = _file(module)
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    patterns = ("*.csv", "*.txt") if file.stem == "__init__" else (f"{file.stem}.html",)
    data = [found.read_text("utf-8") for pattern in patterns for found in sorted(file.parent.glob(pattern))]
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    imports = [
        name for name in _imports(tree, package) if name.startswith(_SHAPES_RESULTS) and _file(name).is_file()
    ]
    return of_value([_lines(tree), data]), imports


def _lines(tree: ast.AST) -> list[str]:
    return [line for line in ast.unparse(tree).splitlines() if line.strip() not in ("", "None")]


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):  # As for `python -m`.
            yield node.value
        elif isinstance(node, ast.ImportFrom):
            yield (module := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{module}.{alias.name}" for alias in node.names)
