"""Working through an agenda. Each service is imported and started only once it is needed."""

from contextlib import ExitStack
from datetime import datetime

from pipelines import stages, terminal
from pipelines.agenda import Agenda, Step
from pipelines.services import prefect_team
from pipelines.services.prefect_server import PrefectServer
from pipelines.services.processes import Stop
from pipelines.workspace import Workspace
from pipelines.workspace.params import Params

LOGS_KEPT = 50


def open_log(workspace: Workspace) -> None:
    logs = workspace.state / "logs"
    for old in sorted(logs.glob("*.log"))[:-LOGS_KEPT]:
        old.unlink()
    terminal.divert_noise(logs / f"{datetime.now():%Y-%m-%dT%H-%M-%S}.log")


def work(title: str, workspace: Workspace, params: Params, agenda: Agenda, stop: Stop) -> None:
    """Runs the agenda as one flow, with the workspace's services, under an MLflow run of this title."""
    terminal.err.print(f"Starting the services. Their log is {terminal.log_file}")
    with ExitStack() as services:
        server = None if prefect_team.url() else PrefectServer(workspace.state / "prefect")
        if not server:
            prefect_team.require()
        from pipelines import flow
        from pipelines.execution import Executor
        from pipelines.journal import Journal

        journal = Journal(workspace, params.project)
        run_id = services.enter_context(journal.run(title, params.model_dump()))
        slots = start_ray(agenda.remaining, stop)
        if server:
            server.wait()
            services.callback(server.stop)
        stop.check()
        flow.run(params.project, Executor(journal, stop), agenda, slots, run_id)


def start_ray(steps: list[Step], stop: Stop) -> int:
    """Starts Ray if these steps use it, and checks that they fit. Returns how many may run at once."""
    stop.check()
    if not any(stages.STAGES[stages.kind(step.name)].uses_ray for step in steps):
        return 1
    from pipelines.cluster import admission
    from pipelines.compute import room, shelf
    from pipelines.services import ray_runtime

    ray_runtime.start()
    stop.on_signals()
    for step in steps:
        params = step.pipeline.params
        for training, schedule in params.trainings(step.name).items():
            room.share(params.compute, training, schedule.batch)
    if shared := steps[0].pipeline.graph.shards.shelf:
        with shelf.probe(shared) as find:
            admission.require(find)
        terminal.err.print(f"The cluster has {room.offered()}.")
    else:
        admission.expect_a_worker(stop)
    return room.slots(steps[0].pipeline.params.compute)
