"""`trackpipe run` and `trackpipe stage`, from the lock to the registry."""

from contextlib import ExitStack, suppress

from pipelines import driver, forecast, terminal
from pipelines.agenda import Agenda, Pipeline, Step, preview
from pipelines.graph import Graph
from pipelines.registry import registration
from pipelines.registry.registration import Standing
from pipelines.services.processes import listen
from pipelines.workspace import FORMAT, Workspace, params_file, pins
from pipelines.workspace.params import Params
from pipelines.workspace.saving import save
from tracking.errors import UserError
from tracking.files import replacing


def run(
    workspace: Workspace, targets: list[str], preset: str | None, settings: list[str], at_any_cost: bool
) -> dict[str, Standing]:
    """Brings the targets up to date. Returns where each evaluated tracker stands in the registry."""
    with workspace.locked(), ExitStack() as held, _undoing_settings(workspace) as undo:
        params = _settle(workspace, preset, settings)
        graph = held.enter_context(Graph.open(workspace, params.storage))
        chosen = graph.select(targets)
        if not at_any_cost and forecast.multiply_adds(params, chosen):  # A preview takes a while.
            forecast.refuse_if_costly(forecast.multiply_adds(params, list(preview(graph, chosen))))
        undo.pop_all()
        driver.open_log(workspace)
        stop = listen()
        pipeline = Pipeline(workspace, params, graph)
        agenda = Agenda(pipeline.steps(targets))
        if agenda.due:
            terminal.err.print(*forecast.mixtures(params), sep="\n")
            driver.work("pipeline", workspace, params, agenda, stop)
        else:
            terminal.err.print("Nothing to run: every stage is up to date.")
        stop.check()
        evaluated = [name for name in params.trackers if f"evaluate@{name}" in chosen]
        return {name: registration.register(pipeline, name, stop) for name in evaluated}


def dry_run(
    workspace: Workspace, targets: list[str], preset: str | None, settings: list[str]
) -> dict[str, str]:
    """Says why each stage would run. It refreshes pins.yaml, but leaves the settings as they were."""
    with workspace.locked(), _undoing_settings(workspace):
        params = _settle(workspace, preset, settings)
        with Graph.open(workspace, params.storage) as graph:
            reasons = preview(graph, graph.select(targets))
        terminal.err.print(*forecast.mixtures(params), sep="\n")
        if cost := forecast.cpu_cost(forecast.multiply_adds(params, list(reasons))):
            terminal.err.print(cost)
        if any(params.tracker(name).finetune.parent for name in params.trackers) and reasons:
            from pipelines import duration

            terminal.err.print(*duration.estimate(workspace, params, list(reasons)), sep="\n")
        return reasons


def rescan(workspace: Workspace) -> None:
    with workspace.locked():
        params = params_file.read(workspace)
        save(workspace, params, rescan=params.datasets)


def run_stage(workspace: Workspace, name: str) -> None:
    """Runs one stage for `dvc repro`, which commits its outputs."""
    from pipelines.execution import Executor
    from pipelines.journal import Journal

    with workspace.locked():
        before = pins.read(workspace)
        params = _settle(workspace, None, [])
        after = pins.read(workspace)
        if any(
            list(before.get(key, after[key])) != list(after[key]) for key in ("gated", "fetched", "watched")
        ):
            raise UserError("params.yaml changed which stages there are. Run `dvc repro` again.")
        driver.open_log(workspace)
        stop = listen()
        with Graph.open(workspace, params.storage) as graph:
            if name not in graph.select([name]):
                raise UserError(f"Name one stage, such as {graph.select([name])[-1]}.")
            executor = Executor(Journal(workspace, params.project), stop)
            step = Step(Pipeline(workspace, params, graph), name)
            driver.start_ray([step], stop)
            execution = executor.prepare(step)
            execution.work()
            execution.finish()
            execution.tidy()


def _undoing_settings(workspace: Workspace) -> ExitStack:
    """Puts params.yaml back as it exits, unless that is called off with `pop_all`."""
    file, undo = params_file.path(workspace), ExitStack()
    before, was_old = file.read_bytes(), workspace.format < FORMAT
    parents = pins.read(workspace).get("parents", {})

    @undo.callback
    def _() -> None:
        if file.read_bytes() != before:
            with replacing(file) as draft:
                draft.write_bytes(before)
            with suppress(UserError):  # It may have been wrong in what --set replaced.
                # An upgraded dvc.yaml needs the new keys.
                (save if was_old else pins.refresh)(workspace, params_file.read(workspace))
                for tracker, pinned in parents.items():
                    for network, pin in pinned.items():
                        pins.set_parent(workspace, tracker, network, pin)

    return undo


def _settle(workspace: Workspace, preset: str | None, settings: list[str]) -> Params:
    """Checks the parameters, and writes what DVC is to read."""
    params = params_file.read(workspace, preset, settings)
    forecast.require_training_data(params)
    save(workspace, params)
    return params
