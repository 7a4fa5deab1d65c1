"""A DVC repository among the workspace's drafts, with a folder for each trial.

It uses the workspace's cache and run cache, so stages pass both ways between trials and runs. All that is
worth keeping goes there, or through links into the workspace's state, so the sandbox can be deleted.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ruamel.yaml import YAML

from pipelines.ablations.trial import Trial
from pipelines.ablations.trial_graph import TrialGraph
from pipelines.agenda import Pipeline
from pipelines.graph import open_repo
from pipelines.workspace import Workspace, fingerprint, params_file, pins
from pipelines.workspace.params import Params
from tracking.files import write_json


@contextmanager
def opened(home: Workspace, trials: list[Trial]) -> Iterator[dict[Trial, Pipeline]]:
    """Call it while the workspace is locked."""
    root = home.scratch / "trials"
    (root / ".dvc").mkdir(parents=True)
    (root / ".dvcignore").write_text(".trackpipe\n")
    sources = _sources(home, Workspace(root), [trial.params for trial in trials])
    workspaces = {trial: Workspace(root / trial.key) for trial in trials}
    with open_repo(home.root) as own, ExitStack() as held:
        for trial, workspace in workspaces.items():
            held.enter_context(_linked_state(home, workspace))
            _furnish(home, workspace, trial, sources)
        config = {
            "core": {"no_scm": True, "site_cache_dir": str(root / ".dvc" / "site")},
            "cache": own.config["cache"] | {"dir": own.cache.local_cache_dir},
        }
        repo = held.enter_context(open_repo(root, config))
        yield {
            trial: Pipeline(workspace, _located(home, trial.params), TrialGraph(repo, workspace), trial.label)
            for trial, workspace in workspaces.items()
        }


def _located(home: Workspace, params: Params) -> Params:
    """Stages get whole paths. DVC reads the sources as the user wrote them, or `split` would look new."""
    datasets = {
        name: dataset.model_copy(update={"source": str(home.root / dataset.source)})
        for name, dataset in params.datasets.items()
    }
    return params.model_copy(update={"datasets": datasets})


def _sources(home: Workspace, sandbox: Workspace, settings: list[Params]) -> dict[str, str]:
    """Their pins, as a run would refresh them. A scan can take minutes, so the trials share one."""
    known = pins.read(home)
    known["locations"] = {name: str(home.root / path) for name, path in known.get("locations", {}).items()}
    YAML().dump(known, sandbox.root / "pins.yaml")
    datasets = {name: dataset for params in settings for name, dataset in params.datasets.items()}
    pins.refresh(sandbox, _located(home, settings[0].model_copy(update={"datasets": datasets})))
    return pins.read(sandbox)["sources"]


@contextmanager
def _linked_state(home: Workspace, workspace: Workspace) -> Iterator[None]:
    """Receipts are shared. Checkpoints are not, because a training that ends deletes all of its stage's."""
    checkpoints = home.state / "checkpoints" / f"trial-{workspace.root.name}"
    workspace.scratch.mkdir(parents=True)
    for name, folder in {"receipts": home.state / "receipts", "checkpoints": checkpoints}.items():
        folder.mkdir(parents=True, exist_ok=True)
        (workspace.state / name).symlink_to(folder)
    try:
        yield
    finally:
        with suppress(OSError):  # It holds those of a training that was stopped.
            checkpoints.rmdir()


def _furnish(home: Workspace, workspace: Workspace, trial: Trial, sources: dict[str, str]) -> None:
    """With the workspace's lock file and manifests, what is up to date there needs no run cache."""
    root = workspace.root
    (root / "data" / "manifests").mkdir(parents=True)
    manifests = (f"data/manifests/{name}.json" for name in trial.params.datasets)
    for file in ("dvc.yaml", "params.yaml", "dvc.lock", *manifests):
        if (home.root / file).exists():
            shutil.copyfile(home.root / file, root / file)
    params_file.write(workspace, trial.params)
    pins.refresh(workspace, trial.params.model_copy(update={"datasets": {}}))
    YAML().dump(pins.read(workspace) | {"sources": sources}, root / "pins.yaml")
    if trial.tunings:
        _add_tuned_stages(root, trial)


def _add_tuned_stages(root: Path, trial: Trial) -> None:
    code = fingerprint.of_code("pipelines.stages.evaluate_tuned")
    tuned = {name: {"tuning": tuning.model_dump(), "code": code} for name, tuning in trial.tunings.items()}
    write_json(root / "tuned.json", tuned)
    yaml = YAML(typ="safe")
    graph = yaml.load(root / "dvc.yaml")
    graph["stages"]["evaluate_tuned"] = {
        "foreach": list(tuned),
        "do": {
            "cmd": "${stage} evaluate_tuned@${item}",
            "deps": [f"bundles/{trial.tracker}", "data/splits/test.json"],
            "params": [{"tuned.json": ["${item}"]}, {"pins.yaml": [f"code.evaluate.{trial.tracker}"]}],
            "outs": ["scores/${item}.json"],
        },
    }
    yaml.dump(graph, root / "dvc.yaml")
