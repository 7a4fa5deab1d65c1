"""The `trackpipe` command. Each command imports what it needs when it runs, so that help is quick."""

import signal
import traceback
from contextlib import suppress
from typing import NoReturn

import typer

from pipelines import failures, terminal
from pipelines.cli import (
    ablations,
    clean,
    cluster,
    data,
    doctor,
    export,
    lineage,
    models,
    pipeline,
    schedule,
    score,
    services,
    tracks,
    tune,
    ui,
)
from pipelines.services import environment, processes

app = typer.Typer(
    help="Turns labelled video into trained, evaluated, versioned single-object trackers.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(pipeline.demo, pipeline.init, pipeline.run),
    *(ablations.ablate, ablations.paper, tune.tune),
    *(tracks.evaluate, score.score, tracks.track, export.export),
    *(models.models, models.promote, models.rollback, models.release, models.accept_labels),
    *(lineage.history, lineage.diff, lineage.reproduce, clean.clean, ui.ui, doctor.doctor),
):
    app.command()(command)
app.command(hidden=True)(pipeline.stage)
app.command(hidden=True)(pipeline.tick)
app.add_typer(data.app, name="data")
app.add_typer(schedule.app, name="schedule")
app.add_typer(services.app, name="services")
app.add_typer(cluster.app, name="cluster")
app.add_typer(score.submission, name="submission")


def main() -> NoReturn:
    environment.quieten()
    processes.collect_garbage_seldom()
    processes.handle_signals(signal.default_int_handler)  # So that drafts are removed, as on Ctrl-C.
    processes.leave(_exit_code())


def _exit_code() -> int:
    try:
        app(prog_name="trackpipe")
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else int(exit.code is not None)
    except processes.Interrupted as interruption:
        terminal.err.print(f"Stopped: {interruption}. Finished work is kept; run again to go on.")
        return interruption.exit_code
    except Exception as error:
        if told := failures.of_user(error):
            terminal.err.print(f"Error: {told}")
            return 1
        if isinstance(error, OSError):
            terminal.err.print(f"Error: {error}. Check that path or address, and your access to it.")
            return 1
        if type(error).__module__.startswith("botocore"):  # By name, because importing it is slow.
            terminal.err.print(f"Error: S3: {error}. Check AWS_ENDPOINT_URL and your AWS credentials.")
            return 1
        with suppress(OSError):  # The log's disk may be full.
            traceback.print_exc()
        terminal.err.print(f"Error: {failures.unforeseen(error)}")
        return 1
    return 0
