"""A DVC repository among the workspace's drafts, with a folder for each trial.

It uses the workspace's cache and run cache, so stages pass both ways between trials and runs. All that is
worth keeping goes there, or through links into the workspace's state, so the sandbox can be deleted.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipelines import downloads, manifests
from pipelines.ablations.trial import Trial
from pipelines.ablations.trial_graph import TrialGraph
from pipelines.agenda import Pipeline
from pipelines.graph import open_repo
from pipelines.shards import Shards
from pipelines.workspace import Workspace, params_file, pins, sources
from pipelines.workspace.params import Params
from pipelines.workspace.upgrade import upgrade
from tracking.files import write_json


@contextmanager
def opened(home: Workspace, trials: list[Trial]) -> Iterator[dict[Trial, Pipeline]]:
    """Call it while the workspace is locked."""
    root = home.scratch / "trials"
    (root / ".dvc").mkdir(parents=True)
    (root / ".dvcignore").write_text(".trackpipe\n")
    scanned, variables = _scanned(home, trials), _own_variables(home)
    workspaces = {trial: Workspace(root / trial.key) for trial in trials}
    with open_repo(home.root) as own, ExitStack() as held:
        for trial, workspace in workspaces.items():
            _link_state(home, workspace)
            _furnish(home, workspace, trial, scanned, variables)
        config = {
            "core": {"no_scm": True, "site_cache_dir": str(root / ".dvc" / "site")},
            "cache": own.config["cache"] | {"dir": own.cache.local_cache_dir},
        }
        repo = held.enter_context(open_repo(root, config))
        shards = Shards.of(own, home, trials[0].params.storage)
        yield {
            trial: Pipeline(
                workspace,
                _located(home, trial.params),
                TrialGraph(repo, workspace, shards),
                trial.label,
                home,
            )
            for trial, workspace in workspaces.items()
        }


def _located(home: Workspace, params: Params) -> Params:
    """Stages get whole paths. DVC reads the sources as the user wrote them, or `split` would look new."""
    datasets = {
        name: dataset.model_copy(update={"source": sources.located(dataset.source, home.root)})
        for name, dataset in params.datasets.items()
    }
    return params.model_copy(update={"datasets": datasets})


def _scanned(home: Workspace, trials: list[Trial]) -> dict[str, Any]:
    """The sources' pins, as a run would refresh them. A scan can take minutes, so the trials share one."""
    datasets = {name: dataset for trial in trials for name, dataset in trial.params.datasets.items()}
    scanned = pins.of_sources(datasets, home.root, pins.read(home))
    # Nobody runs `dvc repro` here, so DVC need watch no folder.
    folders = [name for name, dataset in datasets.items() if not downloads.is_fetched(dataset.source)]
    return scanned | {"watched": scanned["watched"] | dict.fromkeys(folders, pins.NOTHING)}


def _link_state(home: Workspace, workspace: Workspace) -> None:
    workspace.scratch.mkdir(parents=True)
    for name in ("checkpoints", "parents", "receipts", "sources", "tracked"):
        (home.state / name).mkdir(exist_ok=True)
        (workspace.state / name).symlink_to(home.state / name)


def _furnish(
    home: Workspace, workspace: Workspace, trial: Trial, scanned: dict[str, Any], variables: list[str]
) -> None:
    """With the workspace's lock file and manifests, what is up to date there needs no run cache."""
    root = workspace.root
    records = (
        file(name) for name in trial.params.datasets for file in (manifests.file, sources.checksums_file)
    )
    (root / pins.NOTHING).touch()
    for file in ("dvc.yaml", "params.yaml", "dvc.lock", *records, *variables):
        if (home.root / file).exists():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(home.root / file, root / file)
    params_file.write(workspace, trial.params)
    pins.write(workspace, trial.params, scanned, pins.read(home).get("parents", {}))
    upgrade(workspace)
    if trial.tunings:
        _add_tuned_stages(root, trial)


def _own_variables(home: Workspace) -> list[str]:
    """The files in the workspace that a user has added to the `vars` of dvc.yaml."""
    listed = YAML(typ="safe").load(home.root / "dvc.yaml")["vars"]
    files = (entry.partition(":")[0] for entry in listed if isinstance(entry, str) and entry != "pins.yaml")
    return [file for file in files if (home.root / file).resolve().is_relative_to(home.root.resolve())]


def _add_tuned_stages(root: Path, trial: Trial) -> None:
    tuned = {name: {"tuning": tuning.model_dump()} for name, tuning in trial.tunings.items()}
    write_json(root / "tuned.json", tuned)
    yaml = YAML(typ="safe")
    graph = yaml.load(root / "dvc.yaml")
    graph["stages"]["evaluate_tuned"] = {
        "foreach": list(tuned),
        "do": {
            "cmd": "${stage} evaluate_tuned@${item}",
            "deps": [f"bundles/{trial.tracker}", "data/splits/test.json"],
            "params": [
                {"tuned.json": ["${item}"]},
                {"pins.yaml": ["code.evaluate_tuned", f"code.evaluate.{trial.tracker}"]},
            ],
            "outs": ["scores/${item}"],
        },
    }
    yaml.dump(graph, root / "dvc.yaml")
