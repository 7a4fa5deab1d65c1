"""Commands on a workspace's datasets."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from pipelines import terminal
from pipelines.cli import data_check
from pipelines.cli.options import Json, Layout, Split
from pipelines.workspace import Workspace
from tracking.errors import UserError

app = Typer(help="Check, add, inspect and remove datasets.", no_args_is_help=True)
app.command()(data_check.check)

Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def add(
    name: Name,
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A folder, an archive, an https://, s3:// or hf:// address, or a public dataset's name.",
        ),
    ],
    role: Annotated[Literal["train", "val", "test"], Option(help="Test sets are only scored.")],
    split: Split = None,
    layout: Layout = None,
    weight: Annotated[float, Option(help="How often training samples it, against the others.")] = 1.0,
    group_by: Annotated[
        str | None,
        Option(metavar="REGEX", help="Sequences share a role if it finds the same text in their names."),
    ] = None,
    exclude: Annotated[list[str] | None, Option(metavar="SEQUENCE", help="Leave one out.")] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Check every frame now, and leave out the sequences with errors.")
    ] = False,
    checksum: Annotated[str | None, Option(metavar="sha256:HEX", help="The archive's.")] = None,
    refetch: Annotated[bool, Option("--refetch", help="Forget the download and its checksums.")] = False,
    as_json: Json = False,
) -> None:
    """Add a dataset. Its layout is recognised.

    Example: trackpipe data add harbour ~/clips --role train
    """
    from pipelines.workspace import datasets

    dataset, counts = datasets.add(
        Workspace.find(),
        name,
        source,
        layout=layout,
        exclude=exclude or [],
        skip_bad=skip_bad,
        refetch=refetch,
        role=role,
        split=split,
        weight=weight,
        group_by=group_by,
        checksum=checksum,
    )
    if as_json:
        sizes = dict(zip(("sequences", "frames"), counts or (None, None), strict=True))
        terminal.print_json({"name": name, **sizes, **dataset.model_dump(exclude={"source"})})
        return
    kind = f"the {dataset.layout} layout" + (f" ({dataset.split} split)" if dataset.split else "")
    if counts:
        size = " with ".join(map(terminal.counted, counts, ("sequence", "frame"), strict=True))
        terminal.out.print(f"Added {name} ({role}): {size}, in {kind}.")
    else:
        terminal.out.print(f"Added {name} ({role}), in {kind}. The next run downloads it.")
    _print_exclusions({exclusion.sequence: exclusion.reason for exclusion in dataset.exclude})


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the datasets, with their sizes, versions and shares of the training samples.

    Example: trackpipe data list
    """
    from pipelines.workspace import inventory, params_file

    params = params_file.read(workspace := Workspace.find())
    described = [inventory.described(workspace, params, name) for name in params.datasets]
    if as_json:
        terminal.print_json(described)
        return
    columns = ["name", "role", "layout", "share", "sequences", "frames", "version", "source"]
    terminal.print_table(columns, ([_cell(key, dataset[key]) for key in columns] for dataset in described))


@app.command()
def show(
    name: Name,
    match: Annotated[str, Argument(metavar="[TEXT]", help="Only sequences with this in their names.")] = "",
    out: Annotated[Path | None, Option(metavar="FILE", help="The sheet's .jpg or .png.")] = None,
    count: Annotated[int, Option(min=1, max=300, help="Sequences on the sheet.")] = 10,
    as_json: Json = False,
) -> None:
    """Describe a dataset, and draw a contact sheet of its frames with their boxes.

    Example: trackpipe data show harbour
    """
    from PIL import Image

    from pipelines.workspace import inventory, params_file
    from tracking.files import replacing
    from tracking.report.sheet import contact_sheet

    params = params_file.read(workspace := Workspace.find())
    dataset = params.dataset(name)
    out = out or workspace.state / "sheets" / f"{name}.jpg"
    if out.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise UserError(f"The sheet is an image, so end {out.name} in .jpg or .png.")
    if not (sequences := inventory.sample(workspace, params, name, count, match)):
        raise UserError(f"No sequence of {name} has {match!r} in its name. Give other text, or none.")
    with replacing(out) as draft:
        Image.fromarray(contact_sheet(sequences)).save(draft, quality=90)
    described = inventory.described(workspace, params, name) | {"sheet": str(out.resolve())}
    if as_json:
        terminal.print_json(described)
        return
    for key, value in described.items():
        if key != "exclude" and (cell := _cell(key, value)):
            terminal.out.print(f"{key.replace('bytes', 'stored'):<10} {cell}")
    _print_exclusions({exclusion.sequence: exclusion.reason for exclusion in dataset.exclude})


@app.command()
def exclude(
    name: Name,
    sequences: Annotated[list[str] | None, Argument(metavar="[SEQUENCE]...")] = None,
    bad: Annotated[bool, Option("--bad", help="Check every frame, and leave out what has errors.")] = False,
    reason: Annotated[str, Option(help="Recorded with them.")] = "",
    undo: Annotated[bool, Option("--undo", help="Take these back in.")] = False,
    as_json: Json = False,
) -> None:
    """Leave sequences out of a dataset. params.yaml records which, and why.

    Example: trackpipe data exclude harbour night-07 --reason "boxes drift"
    """
    from pipelines.workspace import exclusions

    if not sequences and (undo or not bad):
        raise UserError("Name the sequences, or give --bad to leave out all that have errors.")
    if undo:
        exclusions.undo(Workspace.find(), name, sequences or [])
    reasons = {} if undo else exclusions.exclude(Workspace.find(), name, sequences or [], reason, bad)
    if as_json:
        terminal.print_json({"left_out": reasons})
    elif undo:
        terminal.out.print(f"They are part of {name} again.")
    elif reasons:
        _print_exclusions(reasons)
    else:
        terminal.out.print("Nothing more to leave out.")


@app.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Take a dataset out of the workspace. Its source stays.

    Example: trackpipe data remove harbour
    """
    from pipelines.workspace import datasets

    download = datasets.remove(Workspace.find(), name)
    told = [f"Removed {name}. Its source files are untouched."]
    if download:
        told.append(f"Its unpacked copy is kept for next time. To free the space, delete {download}")
    terminal.print_result(as_json, {"name": name, "kept": download and str(download)}, *told)


def _cell(key: str, value: object) -> str:
    from rich.filesize import decimal

    if value is None:
        return "not packed" if key == "version" else ""
    if key == "bytes" and isinstance(value, int):
        return decimal(value)
    return format(value, {"share": ".0%", "sequences": ",", "frames": ",", "version": ".8"}.get(key, ""))


def _print_exclusions(reasons: dict[str, str]) -> None:
    for sequence, reason in reasons.items():
        terminal.out.print(f"Left out {sequence}" + (f": {reason}" if reason else "."))
