"""Commands that make a workspace and run its pipeline."""

import os
import shlex
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pipelines import terminal
from pipelines.cli.options import Json, Yes
from pipelines.workspace import Workspace, is_workspace


def demo(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("demo"), as_json: Json = False) -> None:
    """Train and score both trackers on generated clips.

    It takes a few minutes, and uses none of your team's services. Example: trackpipe demo
    """
    from pipelines import demo

    terminal.err.print("The demo runs on generated clips of patterned shapes, not on real video.")
    workspace = demo.prepare(folder)
    _run(workspace, [], "demo", [], yes=False, as_json=as_json)
    if as_json:
        return
    clip, box = demo.example(workspace)
    terminal.out.print(
        "\nThese scores are on generated clips. Try next:\n"
        f"  cd {shlex.quote(os.path.relpath(workspace.root))}\n"
        f"  {_command()} track {clip} --box {box} --model fqtrack --out boxes.csv --render boxes.mp4\n"
        f"  {_command()} ui\n"
        f"To train on your own video, start with `{_command()} init DIR`."
    )


def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path(), as_json: Json = False) -> None:
    """Make a workspace with no datasets.

    Example: trackpipe init harbour
    """
    from pipelines.workspace.create import create

    if is_new := not is_workspace(folder):
        workspace = create(folder)
        told = (
            f"Made a workspace in {workspace.root}. There, add a dataset and train:\n"
            f"  {_command()} data add clips FOLDER --role train\n  {_command()} run"
        )
    else:
        told = f"{folder.resolve()} is a workspace already."
    terminal.print_result(as_json, {"workspace": str(folder.resolve()), "new": is_new}, told)


def run(
    stages: Annotated[
        list[str] | None, Argument(metavar="[STAGE]...", help="Only these, and what they need.")
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="demo|small|paper|finetune", help="Settings for the trackers.")
    ] = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would run, and why.")] = False,
    rescan: Annotated[
        bool, Option("--rescan", help="Look for changes in large public datasets too.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run the stale stages, and register the trackers.

    --preset and --set write to params.yaml. Example: trackpipe run --set gfetrack.training.steps=12000
    """
    from pipelines import runs

    workspace = Workspace.find()
    if rescan:
        runs.rescan(workspace)
    if not dry_run:
        _run(workspace, stages or [], preset, settings or [], yes, as_json)
        return
    reasons = runs.dry_run(workspace, stages or [], preset, settings or [])
    lines = [f"{name}: {reason}" for name, reason in reasons.items()]
    terminal.print_result(
        as_json, {"stages": reasons}, *lines or ["Nothing to run: every stage is up to date."]
    )


def tick() -> None:
    """Take in the clips that are ready, and run. A schedule calls this, in its own checkout."""
    from pipelines.schedule import intake

    workspace = Workspace.find()
    intake.around(workspace, lambda: _run(workspace, [], None, [], yes=False))


def stage(name: str) -> None:
    """Run one stage. dvc.yaml calls this."""
    from pipelines import runs

    runs.run_stage(Workspace.find(), name)


def _run(
    workspace: Workspace,
    stages: list[str],
    preset: str | None,
    settings: list[str],
    yes: bool,
    as_json: bool = False,
) -> None:
    from pipelines import runs
    from tracking.files import read_json

    registered = runs.run(workspace, stages, preset, settings, yes)
    report = str(workspace.root / "report" / "index.html") if not stages or "report" in stages else None
    if as_json:
        trackers = {
            name: asdict(standing) | {"metrics": read_json(workspace.root / "metrics" / f"{name}.json")}
            for name, standing in registered.items()
        }
        terminal.print_json({"trackers": trackers, "report": report})
        return
    if registered:
        _print_scores(workspace, list(registered))
        terminal.out.print(f"\nRegistered: {', '.join(map(str, registered.values()))}")
    for standing in registered.values():
        if standing.reason and not standing.version.endswith("/1"):
            terminal.out.print(f"{standing}: {standing.reason}")
    if report:
        terminal.out.print(f"Report: {report}")


def _print_scores(workspace: Workspace, trackers: list[str]) -> None:
    from tracking.files import read_json
    from tracking.scoring.benchmark import coverage
    from tracking.scoring.protocols import PROTOCOLS

    metrics = {name: read_json(workspace.root / "metrics" / f"{name}.json") for name in trackers}
    about = {name: read_json(workspace.root / "results" / name / "about.json") for name in trackers}
    rows = []
    for key, first in about[trackers[0]].items():
        (role, dataset), protocol = key.split("/"), first["protocol"]
        own, score = [metrics[name][role][dataset] for name in trackers], PROTOCOLS[protocol].headline
        sequences = coverage(own[0]["sequences"], own[0].get("of_sequences"))
        cells = [(f"{s[score]:.3f}" if score in s else "none") + "!" * bool(s.get("breaches")) for s in own]
        rows.append(
            (dataset, role, sequences, f"{score} ({protocol})", *cells, own[0].get(f"still_{score}", ""))
        )
    if not rows:
        terminal.out.print("\nNo video is held out, so there are no scores. Add some with --role test.")
        return
    terminal.out.print()
    terminal.print_table(["dataset", "role", "sequences", "score", *trackers, "still box"], rows)
    for name in trackers:
        for key, told in about[name].items():
            for note in told["notes"]:
                terminal.out.print(f"results/{name}/{key}: {note}")


def _command() -> str:
    """How to call this installation from any folder."""
    own, found = Path(sys.argv[0]).resolve(), shutil.which("trackpipe")
    return "trackpipe" if found and Path(found).resolve() == own else shlex.quote(str(own))
