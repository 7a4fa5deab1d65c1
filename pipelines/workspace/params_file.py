"""Reading and changing params.yaml, with the user's comments and order kept."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq

from pipelines.workspace import Workspace
from pipelines.workspace.params import AllParams, Params
from tracking import presets
from tracking.config import Config, merged
from tracking.errors import UserError
from tracking.files import replacing

MAX_BYTES = 1 << 20


def path(workspace: Workspace) -> Path:
    return workspace.root / "params.yaml"


def read(workspace: Workspace, preset: str | None = None, assignments: Sequence[str] = ()) -> Params:
    """The file's settings, with a preset and then each `KEY=VALUE` laid over them."""
    values = _load(_text(path(workspace)), "params.yaml") or {}
    if not isinstance(values, dict):
        raise UserError("params.yaml must hold `key: value` lines.")
    if values.get("datasets") is None:
        values["datasets"] = {}
    if preset:
        values = presets.applied(preset, values)
    return changed(values, assignments, "params.yaml or --set" if assignments else "params.yaml")


def changed(values: dict[str, Any], assignments: Sequence[str], source: str) -> Params:
    """`source` is where an error says that the wrong settings are."""
    for assignment in assignments:
        key = assignment.partition("=")[0].strip()
        if key.endswith(".datasets"):  # A mixture is one value, not a block to complete.
            values = merged(values, _parse_assignment(f"{key}=null"))
        values = merged(values, _parse_assignment(assignment))
    return AllParams.parse(values, source)


def write(workspace: Workspace, params: Params) -> None:
    """Changes only what differs. Keys that were left out are filled in, because DVC reads the file too."""
    file, values = path(workspace), params.model_dump()
    before = _text(file) if file.exists() else ""
    if _load(before, "params.yaml") == values:
        return
    yaml, text = YAML(), StringIO()
    yaml.width, yaml.preserve_quotes = 4096, True
    document = yaml.load(before) or _commented(params)
    _update(document, values)
    yaml.dump(document, text)
    if len(text.getvalue().encode()) > MAX_BYTES:
        raise UserError(
            f"That would take params.yaml over {MAX_BYTES >> 20} MB. Thousands of exclusions point to a "
            "dataset that is only partly unpacked: mend that, or move those sequences away."
        )
    if _load(text.getvalue(), "params.yaml") != values:
        raise UserError("params.yaml shares a block through a YAML anchor. Write it out in both places.")
    with replacing(file) as draft:
        draft.write_text(text.getvalue(), encoding="utf-8")


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise UserError(f"{file} is over {MAX_BYTES >> 20} MB, which is too large for settings. Shorten it.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error


def _load(text: str, source: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except Exception as error:  # A wrong date, a wrong tag or deep nesting raises no YAMLError.
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise UserError(
            f"{place} is not valid YAML: {getattr(error, 'problem', error)}. Correct it."
        ) from error


def _parse_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise UserError(f"--set takes KEY=VALUE, such as gfetrack.training.steps=12000, not {assignment!r}.")
    value = _load(text, f"The value of {key}")
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def _commented(config: Config) -> CommentedMap:
    """A new document, with each field's docstring as its comment."""
    document = CommentedMap()
    for name, field in type(config).model_fields.items():
        value = getattr(config, name)
        document[name] = _commented(value) if isinstance(value, Config) else _node(config.model_dump()[name])
        if field.description and isinstance(config, Params):
            document.yaml_set_comment_before_after_key(name, before=field.description)
        elif field.description:
            document.yaml_add_eol_comment(field.description, name, column=0)
    return document


def _node(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    on_one_line = CommentedSeq(value)
    on_one_line.fa.set_flow_style()
    return on_one_line


def _update(document: Any, values: dict[str, Any]) -> None:
    for key in set(document) - set(values):
        del document[key]
    for key, value in values.items():
        if isinstance(value, dict) and value and isinstance(document.get(key), dict) and document[key]:
            _update(document[key], value)
        elif key not in document or document[key] != value:
            document[key] = _node(value)
