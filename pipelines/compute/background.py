"""Waiting for a call that blocks in Ray, without going deaf to a request to stop."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread

from pipelines.services.processes import Stop

POLL_SECONDS = 0.25


def wait_for[Result](
    call: Callable[[], Result], stop: Stop, poll: Callable[[], object] = lambda: None
) -> Result:
    """On a stop the call is abandoned. It ends with the process, as does the work that it started."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    while True:
        done = wait([future], POLL_SECONDS).done
        stop.check()
        poll()
        if done:
            return future.result()
