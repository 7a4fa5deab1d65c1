"""Which stages have to run, as the ones before them finish."""

from pipelines import terminal
from pipelines.graph import Graph
from tracking.errors import UserError


class Agenda:
    def __init__(self, graph: Graph, stages: list[str]) -> None:
        self._graph, self._order = graph, stages
        self._waiting, self._done = set(stages), set[str]()
        self._params = {name: graph.params(name) for name in stages}
        self.due: list[str] = []
        """Stale stages whose parents are up to date, the most urgent first."""
        self._look()

    @property
    def remaining(self) -> list[str]:
        return [name for name in self._order if name not in self._done]

    def take(self) -> str:
        name = self.due.pop(0)
        self._require_same_params(name)
        return name

    def commit(self, name: str) -> None:
        self._graph.commit(name)
        self._done.add(name)
        self._look()

    def _look(self) -> None:
        """DVC can say whether a stage is stale only once its parents are committed."""
        for name in self._order:
            if name in self._waiting and self._graph.parents(name) <= self._done:
                self._waiting.remove(name)
                if not self._graph.changes(name):
                    self._done.add(name)
                elif self._graph.restore(name):
                    terminal.err.print(f"{name}: restored from an earlier run")
                    self._done.add(name)
                else:
                    self.due.append(name)
        self.due.sort(key=self._order.index)

    def _require_same_params(self, name: str) -> None:
        if self._graph.params(name) != self._params[name]:
            raise UserError(f"The parameters of {name} changed during the run. Run again to use them.")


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
