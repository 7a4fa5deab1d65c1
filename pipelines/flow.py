"""The Prefect flow: it runs the stale stages as tasks, side by side where they fit."""

from queue import Empty, SimpleQueue
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture

from pipelines.agenda import Agenda
from pipelines.compute.background import POLL_SECONDS
from pipelines.execution import Execution, Executor


def run(executor: Executor, agenda: Agenda, slots: int, parent_run: str) -> None:
    graph, stop = executor.graph, executor.stop
    futures: dict[str, PrefectFuture[Any]] = {}
    ended: SimpleQueue[Execution] = SimpleQueue()

    def submit(name: str) -> None:
        execution = executor.prepare(name, parent_run)
        stage = task(name=name, task_run_name=name, cache_policy=NO_CACHE)(lambda: execution.work())
        parents = [futures[parent] for parent in graph.parents(name) if parent in futures]
        futures[name] = stage.submit(return_state=False, wait_for=parents)
        futures[name].add_done_callback(lambda _: ended.put(execution))

    @flow(name=executor.params.project, persist_result=False)
    def pipeline() -> None:
        stop.on_signals()
        running = 0
        while running or (agenda.due and not stop.cause):
            try:
                while agenda.due and running < slots and not stop.cause:
                    submit(agenda.take())
                    running += 1
                execution = ended.get(timeout=POLL_SECONDS)
                running -= 1
                futures[execution.name].result()
                execution.finish()
                agenda.commit(execution.name)
            except Empty:
                continue
            except Exception as error:
                stop.request(error)
        stop.check()

    try:
        pipeline()
    finally:
        stop.on_signals()
        EventsWorker.drain_all()  # The states of tasks reach the server as events.
