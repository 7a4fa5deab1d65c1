"""Commands on a workspace's datasets."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from pipelines import terminal
from pipelines.cli.options import Json
from pipelines.workspace import Workspace

app = Typer(help="Add, list and remove datasets.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, Argument(metavar="NAME")],
    source: Annotated[Path, Argument(metavar="FOLDER", help="Your own clips, COCO or OTB.")],
    role: Annotated[Literal["train", "val", "test"], Option(help="Test sets are only scored.")],
    split: Annotated[str | None, Option(help="An official split, such as COCO's val.")] = None,
    weight: Annotated[float, Option(help="How often training samples it, against the others.")] = 1.0,
) -> None:
    """Add a dataset. Its layout is recognised.

    Example: trackpipe data add harbour ~/clips --role train
    """
    from pipelines.workspace import datasets

    dataset, sequences = datasets.add(Workspace.find(), name, source, role=role, split=split, weight=weight)
    frames = sum(len(sequence.boxes) for sequence in sequences)
    terminal.out.print(
        f"Added {name} ({role}): {len(sequences):,} sequences with {frames:,} frames, "
        f"in the {dataset.layout} layout."
    )


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the datasets, with their shares of the training samples.

    Example: trackpipe data list
    """
    from pipelines.workspace import params_file

    params = params_file.read(Workspace.find())
    shares = params.shares()
    if as_json:
        terminal.print_json(
            [{"name": n, **d.model_dump(), "share": shares.get(n)} for n, d in params.datasets.items()]
        )
        return
    rows = (
        (name, dataset.role, dataset.layout, f"{shares[name]:.0%}" if name in shares else "", dataset.source)
        for name, dataset in params.datasets.items()
    )
    terminal.print_table(["name", "role", "layout", "share", "source"], rows)


@app.command()
def remove(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Take a dataset out of the workspace. Its source stays.

    Example: trackpipe data remove harbour
    """
    from pipelines.workspace import datasets

    datasets.remove(Workspace.find(), name)
    terminal.out.print(f"Removed {name}. Its source files are untouched.")
