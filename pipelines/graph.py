"""The graph in dvc.yaml, as DVC sees it. Only one thread may use it: DVC loses commits otherwise."""

import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import networkx
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo
from dvc.stage import PipelineStage
from dvc.stage.cache import RunCacheNotFoundError
from dvc.stage.utils import split_params_deps

from pipelines.shards import Shards, default_remote, pointer_file
from pipelines.workspace import Workspace, fingerprint, pins
from pipelines.workspace.params import Storage
from tracking.errors import UserError
from tracking.files import replacing
from tracking.store.outages import patiently


@dataclass(frozen=True)
class Inputs:
    params: dict[str, Any]
    """By dotted key, from params.yaml and pins.yaml."""
    files: dict[str, str]
    """Each dependency's hash."""

    @property
    def digest(self) -> str:
        return fingerprint.of_value(asdict(self))


@contextmanager
def open_repo(root: Path, config: dict[str, Any] | None = None) -> Iterator[Repo]:
    """Holds DVC's lock throughout, so that `dvc gc` or `dvc checkout` takes no file from under a run."""
    try:
        with chdir(root), Repo(config=config) as repo, lock_repo(repo):
            if _spare_lock(root).exists():
                _spare_lock(root).replace(root / "dvc.lock")
            yield repo
    except DvcException as error:
        raise UserError(f"DVC: {error}\nMend what it names, and run again.") from error


def _spare_lock(root: Path) -> Path:
    """DVC writes dvc.lock in place, where a kill would cut it off. Meanwhile this holds what it was."""
    return Workspace(root).state / "dvc.lock.spare"


class Graph:
    """Stages go by DVC's names, such as `split` and `train@fqtrack`."""

    def __init__(self, repo: Repo, root: Path, shards: Shards) -> None:
        """`root` is the folder of the dvc.yaml."""
        self._repo, self._root, self.shards = repo, root, shards
        self._pins = pins.read(Workspace(root))
        self._stages = {
            stage.name: stage
            for stage in repo.index.stages
            if isinstance(stage, PipelineStage) and Path(stage.path) == self._root / "dvc.yaml"
        }
        own = repo.index.graph.subgraph(self._stages.values())
        self._needs = networkx.relabel_nodes(own, lambda stage: stage.name)

    @classmethod
    @contextmanager
    def open(cls, workspace: Workspace, storage: Storage) -> Iterator[Graph]:
        with open_repo(workspace.root) as repo:
            yield cls(repo, Path(repo.root_dir), Shards.of(repo, workspace, storage))

    def select(self, targets: list[str]) -> list[str]:
        """The targets and all that they need, with the stages that most others wait for first."""
        chosen = set() if targets else set(self._stages)
        for target in targets:
            named = [name for name in self._stages if target in (name, name.partition("@")[0])]
            if not named:
                raise UserError(
                    f"There is no stage called {target!r}. Choose from {', '.join(self._stages)}."
                )
            chosen.update(named, *(networkx.descendants(self._needs, name) for name in named))
        in_order = (name for name in self._stages if name in chosen)
        return sorted(in_order, key=lambda name: -len(networkx.ancestors(self._needs, name)))

    def parents(self, name: str) -> set[str]:
        return set(self._needs.successors(name))

    def outputs(self, name: str) -> list[str]:
        return [out.def_path for out in self._stages[name].outs]

    def output_hashes(self, name: str) -> dict[str, str]:
        """As last committed."""
        return {out.def_path: out.hash_info.value for out in self._stages[name].outs}

    def output_hash(self, name: str) -> str:
        """Of a stage that has one output."""
        [only] = self.output_hashes(name).values()
        return only

    @property
    def remote(self) -> str | None:
        """Where versions are pushed to."""
        return None if Workspace(self._root).isolation_marker.exists() else default_remote(self._repo.config)

    def push(self, targets: list[str]) -> None:
        """The outputs of these stages and of all that they need, with the shards."""
        stages = self.select(targets)
        datasets = [name.partition("@")[2] for name in stages if name.startswith("ingest@")]
        pointers = [str(pointer_file(self._root, dataset)) for dataset in datasets]
        self._repo.push([*stages, *pointers])

    def params(self, name: str) -> dict[str, Any]:
        files, _ = split_params_deps(self._stages[name])
        return {key: value for file in files for key, value in file.read_params().items()}

    def inputs(self, name: str) -> Inputs:
        """As they are now."""
        return Inputs(self.params(name), {file.def_path: file.get_hash().value for file in self._files(name)})

    def _files(self, name: str) -> list[Any]:
        """Its dependencies, less a source folder: pins.yaml says more cheaply whether that has changed."""
        _, files = split_params_deps(self._stages[name])
        kind, _, dataset = name.partition("@")
        if kind != "ingest" or dataset in self._pins["fetched"]:
            return files
        return [file for file in files if file.def_path != self._pins["watched"][dataset]]

    def changes(self, name: str) -> list[str]:
        """Why a stage is stale; empty if it is not. This is what `dvc status` reports."""
        stage = self._stages[name]
        if not all(out.hash_info for out in stage.outs):
            return ["never run"]
        reasons = []
        inputs = [] if stage.frozen else [*split_params_deps(stage)[0], *self._files(name)]
        for entry in (*inputs, *stage.outs):
            for path, state in entry.status().items():
                changed = state if isinstance(state, dict) else {path: state}
                reasons += [f"{what} {how}" for what, how in changed.items()]
        if not reasons and (stage.always_changed or stage.changed_stage()):
            return ["its definition changed, or says that it always runs"]
        return reasons

    def restore(self, name: str) -> bool:
        """Takes the outputs of an earlier run with the same inputs, if DVC's run cache has one."""
        stage = self._stages[name]
        if any(out.persist for out in stage.outs):
            return False
        for out in stage.outs:
            if not out.use_cache or out.status():  # DVC would ask before it overwrote these.
                out.remove()
        try:
            self._repo.stage_cache.restore(stage, dry=False)
        except RunCacheNotFoundError:
            return False
        self.commit(name)
        return True

    def commit(self, name: str) -> None:
        stage = self._stages[name]
        patiently(stage.save)  # It lists a source on S3.
        stage.commit()
        if (lock := self._root / "dvc.lock").exists():
            with replacing(_spare_lock(self._root)) as draft:
                shutil.copyfile(lock, draft)
        stage.dump(update_pipeline=False)
        _spare_lock(self._root).unlink(missing_ok=True)

    def link_shards(self, dataset: str) -> None:
        """Links a local store into data/shards/NAME, without which `dvc status` would call it deleted."""
        pointer = pointer_file(self._root, dataset)
        if self.shards.remote:
            shutil.rmtree(pointer.with_suffix(""), ignore_errors=True)
        else:
            self._repo.stage.load_one(str(pointer)).checkout(force=True)
