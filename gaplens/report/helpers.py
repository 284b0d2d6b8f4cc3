"""Other processes that share the drawing, since matplotlib and vl-convert hold Python's lock."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Lock, Thread
from typing import Any, TypeVar

from gaplens.base.processes import Helper

Result = TypeVar("Result")
Waiting = deque[tuple[int, Callable[[], Any]]]


def call_all(calls: Sequence[Callable[[], Result]], helpers: int) -> list[Result]:
    """This process takes calls too. One that fails in a helper is made again here, where its error
    is raised."""
    waiting: Waiting = deque(enumerate(calls))
    results: dict[int, Result] = {}
    started = [_Drawer(waiting, results) for _ in range(helpers)]
    try:
        while taken := _next(waiting):
            results[taken[0]] = taken[1]()
        for drawer in started:
            drawer.busy.acquire()  # one that is still starting is not waited for
            drawer.busy.release()
    finally:
        waiting.clear()
        for drawer in started:
            drawer.end()
    return [results[at] if at in results else call() for at, call in enumerate(calls)]


def _next(waiting: Waiting) -> tuple[int, Callable[[], Any]] | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


class _Drawer:
    def __init__(self, waiting: Waiting, results: dict[int, Any]) -> None:
        self.busy = Lock()
        self._helper = Helper("matplotlib.figure", "gaplens.report.rendering")
        self._thread = Thread(target=self._feed, args=[waiting, results])
        self._thread.start()

    def end(self) -> None:
        self._helper.end()
        self._thread.join()

    def _feed(self, waiting: Waiting, results: dict[int, Any]) -> None:
        with suppress(Exception):
            self._helper.call(lambda: None)  # until it has started
            while True:
                with self.busy:
                    if not (taken := _next(waiting)):
                        return
                    results[taken[0]] = self._helper.call(taken[1])
