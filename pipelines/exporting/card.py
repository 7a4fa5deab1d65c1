"""An exported bundle's card: what it is, how good it is, how to call it, and what it learnt from."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pipelines.downloads.catalogue import CATALOGUE, Known
from tracking import bundle
from tracking.files import sha256
from tracking.runtimes.graphs import Export, Port

FILE = "README.md"

_NON_COMMERCIAL = ("got10k", "imagenet-det", "imagenet-vid", "lasot", "vot2018")
_UNKNOWN = "not recorded: check the source"


def write(folder: Path, record: Export, version: str | None, scores: dict[str, dict[str, float]]) -> None:
    name, settings = bundle.read(folder)
    digest = sha256(bundle.weights_file(folder, "tracker"))
    scored = [(key, on, f"{value:.3f}") for key in scores for on, value in scores[key].items()]
    ports = (
        (f"`{method}.onnx`", *("<br>".join(map(_port, side)) for side in (graph.inputs, graph.outputs)))
        for method, graph in record.graphs.items()
    )
    origin = f"It is version {version}." if version else "It came from a folder, so it has no version."
    paragraphs = [
        f"# {version or name}",
        f"A single-object tracker, exported by trackpipe in {record.precision}. "
        f"{origin} The SHA-256 of `tracker.safetensors` is `{digest}`.",
        "```python\nimport tracking\n\ntracker = tracking.load(this_folder)\n"
        "tracker.init(first_frame, (x, y, w, h))  # RGB arrays\n"
        "box, score, lost = tracker.update(next_frame)\n```",
        "## Scores",
        *(["The registry's, in PyTorch:", _table(("Score", "On", "Value"), scored)] if scored else []),
        "\n".join(f"- {line}" for line in findings(record)),
        "## Graphs",
        "Pictures are RGB crops, not normalised. Boxes are x, y, w, h in the crop's pixels. N is any length. "
        "`config.json` has the crops' sizes and the tracking settings.",
        _table(("File", "Inputs", "Outputs"), ports),
        "## Training data",
        *_terms(bundle.trained_on(folder), settings.model.backbone),
    ]
    (folder / FILE).write_text("\n\n".join(paragraphs) + "\n", "utf-8")


def findings(record: Export) -> Iterator[str]:
    """What the export measured."""
    yield f"The float32 graphs equal PyTorch to {record.error:.0e} of their largest output."
    if checked := record.validation:
        aucs = " and ".join(f"{auc:.3f} in {precision}" for precision, auc in checked.auc.items())
        yield f"Success AUC is {aucs}, on {checked.sequences} validation videos ({checked.frames:,} frames)."
    if lost := record.lost:
        yield (
            f"A score under {lost.below:g} is flagged as lost. Of the validation frames that chose it, it "
            f"flags {lost.recall:.1%} of those without the target, "
            f"and {lost.false_alarms:.1%} of the well-tracked ones."
        )
    else:
        yield "The lost flag is not calibrated. That needs a workspace with validation video that it tracks."


def _terms(data: bundle.TrainedOn | None, backbone: str) -> Iterator[str]:
    rows, restricted = [], []
    for name, its in (data or {}).items():
        known = _known(its["layout"])
        terms = f"If it is {known.title}: {known.terms}. See {known.home}" if known else _UNKNOWN
        rows.append((name, " ".join(filter(None, [its["layout"], its["split"]])), its["sequences"], terms))
        restricted += [name] * (its["layout"] in _NON_COMMERCIAL)
    if restricted:
        yield f"**The terms of {', '.join(restricted)} are for non-commercial or research use.**"
    if rows:
        yield "What it and the versions that it started from learnt from:"
        yield _table(("Dataset", "Layout", "Sequences", "Terms"), rows)
    else:
        yield f"The datasets that it learnt from are {_UNKNOWN}."
    imagenet = CATALOGUE["imagenet-det"]
    yield (
        f"Its backbone started from timm's `{backbone}`, which learnt from ImageNet. ImageNet's terms: "
        f"{imagenet.terms} ({imagenet.home}). For the weights' own terms, check the source."
    )
    yield "A dataset is known here only by its layout, and these terms are unconfirmed. Check each source."


def _known(layout: str) -> Known | None:
    """A layout such as uav123-10fps is another edition of a dataset."""
    return next((known for known in CATALOGUE.values() if f"{layout}-".startswith(f"{known.layout}-")), None)


def _port(port: Port) -> str:
    return f"`{port.name}` {port.type} {'×'.join(str(size or 'N') for size in port.shape)}"


def _table(columns: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    lines = (columns, ["---"] * len(columns), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
