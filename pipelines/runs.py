"""`trackpipe run` and `trackpipe stage`, from the lock to the registry.

Each service is imported and started only once it is needed, so a run with nothing to do starts none.
"""

import os
from contextlib import ExitStack, suppress
from datetime import datetime

from pipelines import forecast, stages, terminal
from pipelines.agenda import Agenda, preview
from pipelines.graph import Graph
from pipelines.registry import registration
from pipelines.services.prefect_server import PrefectServer
from pipelines.services.processes import Stop
from pipelines.workspace import Workspace, params_file, pins
from pipelines.workspace.params import Params
from tracking.errors import UserError

LOGS_KEPT = 50


def run(
    workspace: Workspace, targets: list[str], preset: str | None, settings: list[str], at_any_cost: bool
) -> dict[str, str]:
    """Brings the targets up to date. Returns where each evaluated tracker stands in the registry."""
    with workspace.locked(), ExitStack() as held, _undoing_settings(workspace) as undo:
        params = _settle(workspace, preset, settings)
        graph = held.enter_context(Graph.open(workspace))
        chosen = graph.select(targets)
        cost = not at_any_cost and forecast.cpu_cost(params, chosen)
        if cost and forecast.cpu_cost(params, list(preview(graph, chosen))):
            raise UserError(
                f"{cost} Cut its steps and frames with --set, or add --yes to start all the same."
            )
        undo.pop_all()
        stop = _begin(workspace)
        agenda = Agenda(graph, chosen)
        if agenda.due:
            _work(workspace, params, graph, agenda, stop)
        else:
            terminal.err.print("Nothing to run: every stage is up to date.")
        stop.check()
        evaluated = [name for name in params.trackers if f"evaluate@{name}" in chosen]
        return {name: registration.register(workspace, params, graph, name) for name in evaluated}


def dry_run(
    workspace: Workspace, targets: list[str], preset: str | None, settings: list[str]
) -> dict[str, str]:
    """Says why each stage would run. It refreshes pins.yaml, but leaves the settings as they were."""
    with workspace.locked(), _undoing_settings(workspace):
        params = _settle(workspace, preset, settings)
        with Graph.open(workspace) as graph:
            reasons = preview(graph, graph.select(targets))
        terminal.err.print(*forecast.mixtures(params), sep="\n")
        if cost := forecast.cpu_cost(params, list(reasons)):
            terminal.err.print(cost)
        return reasons


def run_stage(workspace: Workspace, name: str) -> None:
    """Runs one stage for `dvc repro`, which commits its outputs."""
    from pipelines.execution import Executor
    from pipelines.journal import Journal

    with workspace.locked():
        gated = pins.read(workspace).get("gated")
        params = _settle(workspace, None, [])
        if params.gated != gated:
            raise UserError("params.yaml changed which stages there are. Run `dvc repro` again.")
        stop = _begin(workspace)
        with Graph.open(workspace) as graph:
            if name not in graph.select([name]):
                raise UserError(f"Name one stage, such as {graph.select([name])[-1]}.")
            executor = Executor(workspace, params, graph, Journal(workspace, params.project), stop)
            _start_ray([name], stop)
            execution = executor.prepare(name)
            execution.work()
            execution.finish()


def _undoing_settings(workspace: Workspace) -> ExitStack:
    """Puts params.yaml back as it exits, unless that is called off with `pop_all`."""
    file, undo = params_file.path(workspace), ExitStack()
    before = file.read_bytes()

    @undo.callback
    def _() -> None:
        if file.read_bytes() != before:
            file.write_bytes(before)
            with suppress(UserError):  # It may have been wrong in what --set replaced.
                pins.refresh(workspace, params_file.read(workspace))

    return undo


def _settle(workspace: Workspace, preset: str | None, settings: list[str]) -> Params:
    """Checks the parameters, and writes what DVC is to read."""
    params = params_file.read(workspace, preset, settings)
    if not params.shares():
        remedy = "There is nothing to train on. Add it with `trackpipe data add NAME FOLDER --role train`."
        needed = ", ".join(forecast.asked_for(params))
        raise UserError(
            f"{remedy}\nThese settings ask for {needed}, and all are missing." if needed else remedy
        )
    params_file.write(workspace, params)
    pins.refresh(workspace, params)
    return params


def _begin(workspace: Workspace) -> Stop:
    logs = workspace.state / "logs"
    for old in sorted(logs.glob("*.log"))[:-LOGS_KEPT]:
        old.unlink()
    terminal.divert_noise(logs / f"{datetime.now():%Y-%m-%dT%H-%M-%S}.log")
    stop = Stop()
    stop.on_signals()
    return stop


def _work(workspace: Workspace, params: Params, graph: Graph, agenda: Agenda, stop: Stop) -> None:
    terminal.err.print(*forecast.mixtures(params), sep="\n")
    terminal.err.print(f"Starting the services. Their log is {terminal.log_file}")
    with ExitStack() as services:
        server = None if os.environ.get("PREFECT_API_URL") else PrefectServer(workspace.state / "prefect")
        from pipelines import flow
        from pipelines.execution import Executor
        from pipelines.journal import Journal

        journal = Journal(workspace, params.project)
        run_id = services.enter_context(journal.run("pipeline", params.model_dump()))
        slots = _start_ray(agenda.remaining, stop)
        if server:
            server.wait()
            services.callback(server.stop)
        stop.check()
        flow.run(Executor(workspace, params, graph, journal, stop), agenda, slots, run_id)


def _start_ray(names: list[str], stop: Stop) -> int:
    """Starts Ray if one of these stages uses it. Returns how many stages may run at once."""
    stop.check()
    if not any(stages.STAGES[stages.kind(name)].uses_ray for name in names):
        return 1
    from pipelines.services import ray_runtime

    ray_runtime.start()
    stop.on_signals()
    return ray_runtime.slots()
