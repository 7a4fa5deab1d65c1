"""The command that serves MLflow's and Prefect's pages."""

import time
from typing import Annotated

from typer import Option

from pipelines import terminal
from pipelines.downloads import redacted
from pipelines.services.processes import listen
from pipelines.workspace import Workspace

Port = Annotated[int, Option(min=1, max=65535)]


def ui(mlflow_port: Port = 5000, prefect_port: Port = 4200) -> None:
    """Serve the MLflow and Prefect pages on this machine, until Ctrl-C.

    Example: trackpipe ui --mlflow-port 5001
    """
    from pipelines.services import mlflow_server, mlflow_store, prefect_team
    from pipelines.services.prefect_server import PrefectServer

    workspace = Workspace.find()
    terminal.divert_noise(workspace.state / "ui.log")
    stop = listen()
    team_prefect = prefect_team.url()
    prefect = None if team_prefect else PrefectServer(workspace.state / "prefect", prefect_port, pages=True)
    mlflow_url = mlflow_store.team_uri() or mlflow_server.start(workspace, mlflow_port, stop)
    if prefect:
        prefect.wait()
    terminal.out.print(f"MLflow, for runs and models: {redacted(mlflow_url)}")
    prefect_url = prefect.url if prefect else redacted(str(team_prefect)).rstrip("/").removesuffix("/api")
    terminal.out.print(f"Prefect, for flows and tasks: {prefect_url}")
    terminal.err.print("Press Ctrl-C to stop.")
    while not stop.cause:
        time.sleep(0.2)
