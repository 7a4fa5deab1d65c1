"""What `score` and `evaluate` print."""

from pathlib import Path
from typing import Any

from pipelines import terminal
from tracking.errors import refuse
from tracking.scoring import sheets
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.scores import Figure, Scores


def require_replaceable(csv: Path) -> None:
    """Earlier sheets may be written over, but not the user's files of the same names."""
    files = (csv / f"{name}.csv" for name in ("scores", "sequences", "attributes", "differences"))
    refuse(
        "--csv would overwrite these. Move them, or choose another folder",
        [str(file) for file in files if file.exists() and not file.read_bytes().startswith(b'"tracker",')],
    )


def show(
    benchmark: Benchmark,
    scores: dict[str, Scores],
    notes: list[str],
    extras: dict[str, object],
    attributes: bool,
    csv: Path | None,
    as_json: bool,
) -> None:
    """`scores` are by tracker, and there are none if the truth is withheld."""
    if csv and scores:
        require_replaceable(csv)
        for name, rows in sheets.tables(benchmark, scores).items():
            sheets.write(csv / f"{name}.csv", rows)
    if as_json:
        terminal.print_json(_described(benchmark, scores) | extras | {"notes": notes})
    else:
        terminal.out.print(f"Protocol: {benchmark.protocol}. Sequences: {benchmark.coverage}.")
        if scores:
            _print_scores(benchmark, scores, attributes)
        for key, value in extras.items():
            terminal.out.print(f"{key}: {value:.1f}" if isinstance(value, float) else f"{key}: {value}")
    for note in notes:
        (terminal.err if as_json else terminal.out).print(note)


def _described(benchmark: Benchmark, scores: dict[str, Scores]) -> dict[str, Any]:
    partial = len(benchmark.sequences) < (benchmark.full_size or 0)
    about: dict[str, Any] = {"protocol": benchmark.protocol, **benchmark.counts, "partial": partial}
    trackers = {name: about | _plain(own.figures()) | _attributes(own) for name, own in scores.items()}
    if len(scores) < 2:
        return next(iter(trackers.values()), about)
    (first, base), *others = scores.items()
    differences = {name: {"minus": first, **_plain(own.minus(base))} for name, own in others}
    return about | {"trackers": trackers, "differences": differences}


def _attributes(scores: Scores) -> dict[str, Any]:
    parts = {
        name: {"sequences": len(own), **_plain(own.figures())} for name, own in scores.by_attribute().items()
    }
    return {"attributes": parts} if parts else {}


def _plain(figures: dict[str, Figure]) -> dict[str, Any]:
    intervals = {name: figure.interval for name, figure in figures.items() if figure.interval}
    return {**{name: figure.value for name, figure in figures.items()}, "intervals": intervals}


def _print_scores(benchmark: Benchmark, scores: dict[str, Scores], attributes: bool) -> None:
    (first, base), *others = scores.items()
    headline = benchmark.rules.headline
    _print_figures("score", {name: own.figures() for name, own in scores.items()})
    if others:
        _print_figures(f"minus {first}", {name: own.minus(base) for name, own in others}, sign="+")
    if attributes and base.by_attribute():
        parts = [own.by_attribute() for own in scores.values()]
        rows = (
            (name, len(part), *(_shown(headline, own[name].figures()[headline]) for own in parts))
            for name, part in parts[0].items()
        )
        terminal.out.print()
        terminal.print_table([f"{headline} by attribute", "sequences", *scores], rows)
    elif attributes:
        terminal.out.print("\nThese sequences have no attributes.")
    if len(base) > 1:
        paired = " A difference whose interval holds 0 is not shown to be real." if others else ""
        terminal.out.print(f"\nBrackets hold 95% intervals over the sequences.{paired}", soft_wrap=False)
    if any(headline not in own.values() for own in scores.values()):
        terminal.out.print(f"These sequences are too short to define {headline}.")


def _print_figures(title: str, trackers: dict[str, dict[str, Figure]], sign: str = "") -> None:
    """A row for each score, as there are up to five, and mostly fewer trackers."""
    names = dict.fromkeys(name for figures in trackers.values() for name in figures)
    rows = ((n, *(_shown(n, own[n], sign) if n in own else "" for own in trackers.values())) for n in names)
    terminal.out.print()
    terminal.print_table([title, *trackers], rows)


def _shown(name: str, figure: Figure, sign: str = "") -> str:
    return " ".join(figure.texts(name, sign)).rstrip()
