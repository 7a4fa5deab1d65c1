"""Commands that run a model. With a bundle's folder as the model, they need no workspace."""

import glob
import re
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pipelines import terminal
from pipelines.cli import references
from pipelines.cli.options import Json, Model, Split
from pipelines.cli.score import Attributes, Csv
from tracking.errors import UserError


def evaluate(
    path: Annotated[Path, Argument(metavar="FOLDER", help="Your own clips, or a benchmark.")],
    model: Model,
    split: Split = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a result file for each sequence.")] = None,
    attributes: Attributes = False,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Run a model over a dataset, and score it by the dataset's own protocol.

    Where the truth is withheld, it writes result files and the archive for the benchmark's server.
    Example: trackpipe evaluate ~/otb --model fqtrack
    """
    from pipelines import tracked
    from pipelines.cli import score_tables
    from tracking import bundle, evaluation, runtimes
    from tracking.datasets.layouts import LAYOUTS, recognise
    from tracking.scoring import fair_play, submission
    from tracking.scoring.results import frame_rate

    benchmark = evaluation.read_benchmark(path, split)
    if benchmark.is_withheld:
        out = out or _unused(f"{benchmark.protocol}-results")
    labels = LAYOUTS[recognise(path)].labels_outside(path.resolve())
    if out and any(out.resolve().is_relative_to(folder) for folder in (path.resolve(), *labels)):
        raise UserError(f"Results in {out} could overwrite the labels. Choose an --out outside the dataset.")
    for file in (out / f"{sequence.name}.txt" for sequence in benchmark.sequences) if out else ():
        _refuse_labels(file)
    if csv:
        score_tables.require_replaceable(csv)
    folder = references.find(model).folder
    for wanted in filter(None, (out, csv)):  # Now, rather than fail after hours.
        wanted.mkdir(parents=True, exist_ok=True)
    files = tracked.source_files(folder, runtimes.runs_on_gpu(folder), benchmark)
    if finished := sum(file.exists() for file in files):
        terminal.err.print(f"Going on from an evaluation that finished {finished} of {len(files)} sequences.")
    with terminal.progress("evaluate") as advance:
        results = evaluation.run(folder, benchmark, files, advance)
    trained_on = bundle.trained_on(folder)
    notes = fair_play.notes(benchmark.protocol, trained_on)
    extras: dict[str, object] = {"fps": frame_rate(results), **fair_play.flag(benchmark.protocol, trained_on)}
    if out:
        benchmark.write(out, results)
        extras["results"] = str(out)
        if benchmark.is_withheld:
            notes += submission.write(out / submission.FILE, benchmark, [[result] for result in results])
            extras["submission"] = str(out / submission.FILE)
    scores = {} if benchmark.is_withheld else {model: benchmark.score(results)}
    score_tables.show(benchmark, scores, notes, extras, attributes, csv, as_json)
    for file in files:  # So that the next one measures its own speed.
        file.unlink(missing_ok=True)


def track(
    video: Annotated[Path, Argument(metavar="VIDEO", help="A video file, or a folder of frames.")],
    box: Annotated[
        list[str], Option(metavar="X,Y,W,H", help="The target in the start frame, 0-based. May be repeated.")
    ],
    model: Model,
    out: Annotated[Path, Option(metavar="FILE.csv", help="A row for each frame and target.")],
    render: Annotated[Path | None, Option(metavar="FILE.mp4", help="The video with boxes drawn.")] = None,
    start: Annotated[int, Option(min=0, metavar="FRAME", help="The frame that the boxes are on.")] = 0,
    runtime: Annotated[
        str | None, Option(metavar="NAME", help="openvino, onnxruntime or torch. By default the fastest.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Follow a target through a video.

    Example: trackpipe track walk.mp4 --box 204,150,17,50 --model fqtrack --out boxes.csv
    """
    from tracking.media.footage import Footage

    boxes, footage = [_parse_box(text) for text in box], Footage.at(video)
    outputs = [file for file in (out, render) if file]
    for file in outputs:
        if file.exists() and not file.is_file():
            raise UserError(f"{file} is a folder, a device or a pipe. Name a plain file to write.")
        if (
            file.exists()
            and video.resolve() / file.name == file.resolve()
            and video / file.name in footage.files
        ):
            raise UserError(f"{file} is one of the frames. Name another file.")
    if len({file.resolve() for file in (video, *outputs)}) <= len(outputs):
        raise UserError("The video, --out and --render must be different files.")
    _refuse_labels(out)
    bundle = references.find(model).folder
    from tracking import follow

    with terminal.progress("track") as advance:
        frames, lost = follow.write_tracks(
            bundle, footage, boxes, out.resolve(), render and render.resolve(), advance, start, runtime
        )
    if as_json:
        terminal.print_json({"frames": frames, "lost": lost, "files": list(map(str, outputs))})
        return
    written = " and ".join(map(str, outputs))
    terminal.out.print(f"Tracked {frames} frames, with {lost} boxes flagged as lost. Wrote {written}.")


def _refuse_labels(file: Path) -> None:
    """A clip's boxes bear its name, as its results often do. An earlier output of `track` is no label."""
    from tracking.follow import COLUMNS
    from tracking.media.video import SUFFIXES

    if not file.is_file() or file.read_bytes().startswith(",".join(COLUMNS).encode()):
        return
    namesakes = file.parent.glob(f"{glob.escape(file.stem)}.*")
    if file.with_suffix("").is_dir() or any(other.suffix.lower() in SUFFIXES for other in namesakes):
        raise UserError(f"{file} may label the footage beside it. Choose another --out, or delete it first.")


def _unused(name: str) -> Path:
    """So that another model's results stay."""
    folders = (Path(f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in folders if not folder.exists() or not any(folder.iterdir()))


def _parse_box(text: str) -> list[float]:
    try:
        x, y, w, h = map(float, re.split(r"\s*[,;]\s*|\s+", text.strip(" []()")))
    except ValueError:
        raise UserError(f"--box takes four numbers, X,Y,W,H, such as 204,150,17,50, not {text!r}.") from None
    return [x, y, w, h]
