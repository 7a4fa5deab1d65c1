"""Commands on any tracker's result files. They need no model and no workspace."""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from pipelines import terminal
from pipelines.cli.options import Json, Split
from tracking.errors import UserError

Attributes = Annotated[bool, Option("--attributes", help="Print the scores by attribute too.")]
Csv = Annotated[Path | None, Option("--csv", metavar="DIR", help="Write the tables there as CSV.")]
Server = Annotated[Literal["got10k", "trackingnet"], Option(help="Whose server it is for.")]

submission = Typer(
    help="Pack and check archives for the GOT-10k and TrackingNet servers.", no_args_is_help=True
)


def score(
    benchmark: Annotated[
        Literal["otb", "uav123", "lasot", "got10k", "trackingnet", "vot2018", "clips"],
        Option(help="The protocol to follow."),
    ],
    annotations: Annotated[Path, Option(metavar="DIR", help="The dataset, with or without its images.")],
    results: Annotated[
        list[Path],
        Option(metavar="DIR", help="A tracker's folder or zip. Repeat it to compare with the first."),
    ],
    split: Split = None,
    attributes: Attributes = False,
    csv: Csv = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write an HTML report there, with its plots and tables.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score any tracker's result files, as the benchmark's own toolkit does.

    \b
    Example: trackpipe score --benchmark lasot --annotations ~/LaSOT --results ~/results/ATOM
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads take longer to start than they save.
    from pipelines.cli import score_tables
    from tracking.scoring import annotations as labels
    from tracking.scoring.result_folders import ResultFolder

    folders = {name: ResultFolder(path, benchmark) for name, path in _named(results).items()}
    truth = labels.read(annotations, benchmark, split, next(iter(folders.values())).files)
    runs, scores, refusals = {}, {}, []
    for name, folder in folders.items():
        try:
            runs[name] = folder.read(truth.sequences)
            scores[name] = truth.score_runs(runs[name])
        except UserError as error:
            refusals.append(str(error))
    if refusals:
        raise UserError("\n".join(refusals))
    notes = labels.caveats(truth) + [note for folder in folders.values() for note in folder.notes]
    extras: dict[str, object] = {}
    if report:
        from tracking.report import standalone  # Matplotlib takes longer to import than LaSOT to score.

        extras["report"] = str(standalone.write(report, truth, folders, runs, notes))
    score_tables.show(truth, scores, notes, extras, attributes, csv, as_json)


@submission.command()
def pack(
    results: Annotated[Path, Argument(metavar="RESULTS", help="A tracker's folder of result files.")],
    benchmark: Server,
    dataset: Annotated[Path, Option(metavar="DIR", help="The test set, whose images give the lengths.")],
    out: Annotated[Path, Option(metavar="FILE.zip", help="The archive to write.")],
    as_json: Json = False,
) -> None:
    """Build a server's archive from any tracker's result files, and check it.

    \b
    Example: trackpipe submission pack results --benchmark got10k --dataset ~/GOT-10k --out upload.zip
    """
    from tracking.datasets import layouts
    from tracking.scoring import submission
    from tracking.scoring.benchmark import Benchmark
    from tracking.scoring.result_folders import ResultFolder

    if out.suffix != ".zip" or out.is_dir():
        raise UserError(f"--out takes the name of a zip to write, such as upload.zip, not {out}.")
    if out.resolve() == results.resolve():
        raise UserError("--out must not be the results themselves. Choose another name.")
    test = Benchmark(benchmark, layouts.read(dataset, benchmark, "test"))
    runs = ResultFolder(results, benchmark).read(test.sequences, timed=bool(test.rules.time_file))
    notes = submission.write(out, test, runs)
    terminal.print_result(as_json, {"archive": str(out), "notes": notes}, *notes)


@submission.command()
def check(
    archive: Annotated[Path, Argument(metavar="FILE.zip")],
    benchmark: Server,
    dataset: Annotated[
        Path | None, Option(metavar="DIR", help="The test set, to check lengths and first boxes too.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check an archive against the server's format, offline.

    It exits with 1 if there is a problem. Example: trackpipe submission check upload.zip --benchmark got10k
    """
    from tracking.datasets import layouts
    from tracking.scoring import submission

    problems = submission.problems(
        archive, benchmark, layouts.read(dataset, benchmark, "test") if dataset else None
    )
    if as_json:
        terminal.print_json({"protocol": benchmark, "problems": problems})
    elif problems:
        terminal.out.print(f"The server would not score {archive}:", *problems, sep="\n  - ")
    else:
        unchecked = "" if dataset else " Give --dataset to check the lengths and first boxes too."
        terminal.out.print(f"{archive} is in the server's format.{unchecked}")
    if problems:
        raise Exit(1)


def _named(paths: list[Path]) -> dict[str, Path]:
    """Trackers are called after their folders or, if those are alike, their whole paths."""
    folders = (path.resolve() for path in paths)
    names = [(f.parent if f.name == "baseline" else f).name for f in folders]
    names = [name.removesuffix(".zip").removesuffix("_tracking_result") for name in names]
    return dict(zip(names if len(set(names)) == len(names) else map(str, paths), paths, strict=True))
