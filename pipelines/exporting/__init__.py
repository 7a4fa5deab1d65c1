"""An export in a workspace, whose validation and training video it uses. It never reads a test set."""

from pathlib import Path

from pipelines import terminal
from pipelines.exporting import card, clips
from tracking import bundle
from tracking.errors import UserError
from tracking.files import replacing
from tracking.runtimes import graphs


def export(
    source: Path, out: Path, int8: bool, version: str | None, scores: dict[str, dict[str, float]]
) -> graphs.Export:
    """`out` appears whole or not at all."""
    bundle.read(source)
    _require_replaceable(out)
    held_out, calibration = clips.for_export(int8)
    from tracking.export.exporter import Exporter  # It takes seconds to import.

    with replacing(out.resolve()) as draft:
        record = Exporter(source, draft, terminal.progress).export(held_out, calibration)
        card.write(draft, record, version, scores)
        _require_replaceable(out)
    return record


def _require_replaceable(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give --out a new or empty folder.")
    files = list(out.iterdir()) if out.exists() else []
    if others := set(files) - _earlier_export(out):
        raise UserError(f"An export to {out} would delete {min(others)}. Give --out a new or empty folder.")
    if out.resolve().is_mount() or out.resolve() == Path.cwd():
        raise UserError(f"An export replaces the folder {out} itself. Give --out a new folder inside it.")


def _earlier_export(folder: Path) -> set[Path]:
    """Its files, if the folder holds one."""
    try:
        record = graphs.read(folder)
    except UserError:
        record = None
    if not record:
        return set()
    own = {folder / name for name in (bundle.CONFIG, graphs.RECORD, card.FILE)}
    weights = {bundle.weights_file(folder, method.partition(".")[0]) for method in record.graphs}
    return own | weights | {graphs.file(folder, method) for method in record.graphs}
