"""The Prefect flow: it runs the stale stages as tasks, side by side where they fit."""

from queue import Empty, SimpleQueue
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture
from prefect.logging.handlers import APILogWorker

from pipelines.agenda import Agenda, Step
from pipelines.compute.background import POLL_SECONDS
from pipelines.execution import Execution, Executor


def run(project: str, executor: Executor, agenda: Agenda, slots: int, parent_run: str) -> None:
    stop = executor.stop
    futures: dict[Step, PrefectFuture[Any]] = {}
    ended: SimpleQueue[Execution] = SimpleQueue()

    def submit(step: Step) -> None:
        execution = executor.prepare(step, parent_run)
        stage = task(name=step.name, task_run_name=lambda: str(step), cache_policy=NO_CACHE)
        parents = [futures[parent] for parent in step.parents if parent in futures]
        futures[step] = stage(lambda: execution.work()).submit(return_state=False, wait_for=parents)
        futures[step].add_done_callback(lambda _: ended.put(execution))

    @flow(name=project, persist_result=False)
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
                futures[execution.step].result()
                execution.finish()
                agenda.commit(execution.step)
                execution.tidy()
            except Empty:
                continue
            except Exception as error:
                stop.request(error)
        stop.check()

    try:
        pipeline()
    except Exception:
        stop.check()  # On a full disk Prefect fails to record the cause, and raises its own error instead.
        raise
    finally:
        stop.on_signals()
        EventsWorker.drain_all()  # The states of tasks reach the server as events.
        APILogWorker.drain_all(timeout=5)
