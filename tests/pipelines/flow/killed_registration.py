"""Registers GFETrack under one new name after another, each time killed after one more change."""

import json
import os
import signal
from itertools import count

from mlflow import MlflowClient

from pipelines.agenda import Pipeline
from pipelines.graph import Graph
from pipelines.registry import gate, packaging, registration  # noqa: F401 - Imported once, before the forks.
from pipelines.registry.versions import Registry
from pipelines.services.processes import Stop
from pipelines.workspace import Workspace, params_file

CHANGES = [
    name
    for name in vars(MlflowClient)
    if name.startswith(("create_", "set_", "delete_")) and ("_registered_model" in name or "_version" in name)
]


def die_after(changes):
    made = count(1)

    def counted(method):
        def call(*arguments, **options):
            result = method(*arguments, **options)
            if next(made) == changes:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    for name in CHANGES:
        setattr(MlflowClient, name, counted(getattr(MlflowClient, name)))


workspace = Workspace.find()
with workspace.locked(), Graph.open(workspace, params_file.read(workspace).storage) as graph:
    for changes in count(1):
        params_file.write(
            workspace, params := params_file.read(workspace, None, [f"project=killed-{changes}"])
        )
        pipeline = Pipeline(workspace, params, graph)
        if not (child := os.fork()):
            die_after(changes)
            registration.register(pipeline, "gfetrack", Stop())
            os._exit(0)
        _, status = os.waitpid(child, 0)
        registration.register(pipeline, "gfetrack", Stop())
        registry = Registry(workspace)
        [version] = registry.versions("gfetrack")
        history = [change.action for change in registry.aliases("gfetrack").history()]
        print(json.dumps([version.aliases, version.outcome, history, status]), flush=True)
        if status != signal.SIGKILL:
            break
