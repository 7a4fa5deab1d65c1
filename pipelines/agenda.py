"""Which stages have to run, as the ones before them finish."""

from dataclasses import dataclass

from pipelines import terminal
from pipelines.graph import Graph
from pipelines.stages import WARM_STARTED
from pipelines.workspace import Workspace, fingerprint, pins
from pipelines.workspace.params import Params
from tracking.errors import UserError


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A workspace's graph, and the settings that it runs with."""

    workspace: Workspace
    params: Params
    graph: Graph
    label: str = ""
    """Tells it from the others, where a command runs several."""
    home: Workspace | None = None
    """The user's workspace, if this is a temporary one."""

    def repin(self, stage: str) -> bool:
        """Looks up a training's parent, if it has one.

        Call it only once the stage has to run, so that a promotion or a rollback alone retrains nothing.
        """
        kind, _, tracker = stage.partition("@")
        if kind not in WARM_STARTED or not self.params.tracker(tracker).finetune.parent:
            return False
        from pipelines.registry import parents

        chosen = parents.chosen(self.home or self.workspace, self.params, tracker, WARM_STARTED[kind])
        pins.set_parent(self.workspace, tracker, WARM_STARTED[kind], chosen)
        return True

    def steps(self, targets: list[str]) -> list[Step]:
        return [Step(self, name) for name in self.graph.select(targets)]


@dataclass(frozen=True)
class Step:
    """A stage of one pipeline."""

    pipeline: Pipeline
    name: str

    @property
    def parents(self) -> set[Step]:
        return {Step(self.pipeline, parent) for parent in self.pipeline.graph.parents(self.name)}

    def params(self) -> dict[str, object]:
        """Less its parent, which is chosen during the run."""
        params = self.pipeline.graph.params(self.name)
        return {key: value for key, value in params.items() if not key.startswith("parents.")}

    def __str__(self) -> str:
        return f"{self.name} ({self.pipeline.label})" if self.pipeline.label else self.name


class Agenda:
    """Of steps that would do the same work, the first does it. The others wait, and are then restored."""

    def __init__(self, steps: list[Step]) -> None:
        self._order = steps
        self._waiting, self._done = set(steps), set[Step]()
        self._params = {step: step.params() for step in steps}
        self._originals = self._find_originals()
        self.due: list[Step] = []
        """Stale steps whose parents are up to date, the most urgent first."""
        self._look()

    @property
    def remaining(self) -> list[Step]:
        """The work that may be left, each piece once."""
        left = dict.fromkeys(step for step in self._order if step not in self._done)
        return [step for step in left if self._originals[step] == step or self._originals[step] not in left]

    def take(self) -> Step:
        step = self.due.pop(0)
        if step.params() != self._params[step]:
            raise UserError(f"The parameters of {step} changed during the run. Run again to use them.")
        return step

    def commit(self, step: Step) -> None:
        step.pipeline.graph.commit(step.name)
        self._done.add(step)
        self._look()

    def _find_originals(self) -> dict[Step, Step]:
        """For each step, the first with the same parameters in it and in all that it needs."""
        recipes: dict[Step, str] = {}
        first: dict[str, Step] = {}
        for step in self._order:
            parents = sorted(recipes[parent] for parent in step.parents)
            recipes[step] = fingerprint.of_value([step.name, self._params[step], parents])
            first.setdefault(recipes[step], step)
        return {step: first[recipe] for step, recipe in recipes.items()}

    def _look(self) -> None:
        """DVC can say whether a stage is stale only once its parents are committed."""
        for step in self._order:
            graph, original = step.pipeline.graph, self._originals[step]
            if step in self._waiting and (step.parents | {original}) - {step} <= self._done:
                self._waiting.remove(step)
                if not graph.changes(step.name):
                    self._done.add(step)
                elif graph.restore(step.name) or (
                    step.pipeline.repin(step.name) and graph.restore(step.name)
                ):
                    if step == original:
                        terminal.err.print(f"{step}: restored from an earlier run")
                    self._done.add(step)
                else:
                    self.due.append(step)
        self.due.sort(key=self._order.index)


def preview(graph: Graph, stages: list[str]) -> dict[str, str]:
    """Why each stage that may run would, without changing anything."""
    reasons: dict[str, str] = {}
    for name in stages:
        after = [parent for parent in reasons if parent in graph.parents(name)]
        if changes := graph.changes(name):
            reasons[name] = "; ".join(changes)
        elif after:
            reasons[name] = f"if the outputs of {', '.join(after)} change"
    return reasons
