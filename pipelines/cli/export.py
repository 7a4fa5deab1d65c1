"""`trackpipe export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pipelines import terminal
from pipelines.cli import references
from pipelines.cli.options import Json, Reference


def export(
    reference: Reference,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, or an earlier export.")],
    int8: Annotated[
        bool, Option("--int8", help="Quantise, unless that costs more than 0.01 of validation AUC.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a self-contained bundle with ONNX graphs, which tracks faster and without PyTorch.

    Example: trackpipe export fqtrack --out exported/fqtrack --int8
    """
    from pipelines import exporting
    from pipelines.exporting import card

    model = references.find(reference)
    record = exporting.export(model.folder, out, int8, model.version, model.scores or {})
    if as_json:
        terminal.print_json({"folder": str(out), "version": model.version, **record.model_dump()})
        return
    for line in (*card.findings(record), f"Wrote {out}. Its {card.FILE} gives the training data's terms."):
        terminal.out.print(line)
