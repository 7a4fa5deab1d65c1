"""A version's MLflow run: its bundle as an MLflow model, and all that is needed to make it again."""

from pathlib import Path
from typing import Any

import numpy as np
from mlflow import pyfunc
from mlflow.models import Model, ModelSignature
from mlflow.types import Schema, TensorSpec

from pipelines.agenda import Pipeline
from pipelines.journal import Journal
from pipelines.registry import BUNDLE, PARENTS, SNAPSHOT, lineage, snapshot
from pipelines.workspace import parent_files
from tracking.training import curves

_INPUTS = {"frames": ("uint8", (-1, -1, -1, 3)), "box": ("float64", (4,))}
_OUTPUTS = {"box": ("float64", (-1, 4)), "score": ("float64", (-1,)), "lost": ("bool", (-1,))}


def record(pipeline: Pipeline, journal: Journal, tracker: str, made: dict[str, Any]) -> str:
    """Returns the run's id. `made` is the lineage."""
    client, workspace = journal.client, pipeline.workspace
    with journal.run(f"model@{tracker}", made["params"]) as run_id:
        for network in pipeline.params.networks(tracker):
            for point in curves.read(workspace.root / "curves" / tracker / f"{network}.csv"):
                step = int(point.pop("step"))
                journal.log(run_id, {f"{network}/{key}": value for key, value in point.items()}, step)
        client.log_artifacts(run_id, str(workspace.root / "bundles" / tracker), BUNDLE)
        client.log_artifact(run_id, str(_description(workspace.scratch / "MLmodel", run_id)), BUNDLE)
        client.log_dict(run_id, made, lineage.FILE)
        for file in snapshot.files(workspace):
            client.log_artifact(run_id, str(workspace.root / file), (SNAPSHOT / file).parent.as_posix())
        for folder in {parent_files.folder(workspace, pin) for pin in made["parent"].values()}:
            client.log_artifacts(run_id, str(folder), f"{PARENTS}/{folder.name}")
    return run_id


def _description(file: Path, run_id: str) -> Path:
    """It lists no requirements: MLflow would look for trackpipe in a public index."""
    inputs, outputs = (
        Schema([TensorSpec(np.dtype(kind), shape, name) for name, (kind, shape) in tensors.items()])
        for tensors in (_INPUTS, _OUTPUTS)
    )
    model = Model(BUNDLE, run_id, signature=ModelSignature(inputs, outputs))
    pyfunc.add_to_model(model, loader_module="tracking.pyfunc")
    model.save(str(file))
    return file
