"""`trackpipe tune`."""

from typing import Annotated

from typer import Option

from pipelines import terminal
from pipelines.cli.options import Json, TrackerName
from pipelines.workspace import Workspace

_ROWS_SHOWN = 8


def tune(
    tracker: TrackerName,
    trials: Annotated[int, Option(min=1, max=1000, help="How many settings to try.")] = 24,
    as_json: Json = False,
) -> None:
    """Search window, penalty_k and size_rate on the validation sequences.

    It changes no setting, but prints the command that does. Example: trackpipe tune gfetrack
    """
    from pipelines import tuning

    settings, scores, sequences, verdict = tuning.tune(Workspace.find(), tracker, trials)
    best = settings[verdict.best]
    if as_json:
        tried = [
            {**own, "auc": score, "gain": gain.value, "interval": gain.interval}
            for own, score, gain in zip(settings, scores, verdict.gains, strict=True)
        ]
        summary = {"sequences": sequences, "best": best, "expected_gain": verdict.expected_gain}
        terminal.print_json(summary | {"tried": tried})
        return
    ranked = sorted(range(len(scores)), key=lambda at: -scores[at])
    terminal.out.print(f"The best of {len(scores)} settings, on {sequences} validation sequences:\n")
    terminal.print_table(
        [*best, "auc", "gain [95% interval]"],
        (
            (*settings[at].values(), scores[at], _gain(*verdict.gains[at]) if at else "the present settings")
            for at in ranked
            if at == 0 or at in ranked[:_ROWS_SHOWN]
        ),
    )
    if verdict.best == 0 or verdict.expected_gain <= 0:
        terminal.out.print(
            "\nKeep the present settings: no choice gained on sequences that had no say in it."
        )
        return
    assignments = " ".join(f"--set {tracker}.inference.{key}={value}" for key, value in best.items())
    terminal.out.print(
        f"\nOn sequences that had no say in it, the choice gains {verdict.expected_gain:.3f}. To adopt it:\n"
        f"  trackpipe run {assignments}"
    )


def _gain(value: float, interval: tuple[float, float] | None) -> str:
    return f"{value:+.3f}" + (f" [{interval[0]:+.3f}, {interval[1]:+.3f}]" if interval else "")
