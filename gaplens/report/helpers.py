"""Other processes that share the drawing, since matplotlib and vl-convert hold Python's lock.

multiprocessing would either fork DuckDB's threads, or run the top of the user's script again.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from threading import Lock, Thread
from typing import Any, TypeVar

import cloudpickle

Result = TypeVar("Result")
Waiting = deque[tuple[int, Callable[[], Any]]]


def call_all(calls: Sequence[Callable[[], Result]], helpers: int) -> list[Result]:
    """This process takes calls too. One that fails in a helper is made again here, where its error
    is raised."""
    waiting: Waiting = deque(enumerate(calls))
    results: dict[int, Result] = {}
    started = [_Helper(waiting, results) for _ in range(helpers)]
    try:
        while taken := _next(waiting):
            results[taken[0]] = taken[1]()
        for helper in started:
            helper.busy.acquire()  # one that is still starting is not waited for
            helper.busy.release()
    finally:
        waiting.clear()
        for helper in started:
            helper.end()
    return [results[at] if at in results else call() for at, call in enumerate(calls)]


def _next(waiting: Waiting) -> tuple[int, Callable[[], Any]] | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


class _Helper:
    def __init__(self, waiting: Waiting, results: dict[int, Any]) -> None:
        self.busy = Lock()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        self._thread = Thread(target=self._feed, args=[waiting, results])
        self._thread.start()

    def end(self) -> None:
        self._process.kill()
        self._thread.join()
        self._process.wait()

    def _feed(self, waiting: Waiting, results: dict[int, Any]) -> None:
        with suppress(Exception), self._process.stdin as asked, self._process.stdout as answers:
            pickle.load(answers)
            while True:
                with self.busy:
                    if not (taken := _next(waiting)):
                        return
                    cloudpickle.dump(taken[1], asked)
                    asked.flush()
                    results[taken[0]] = pickle.load(answers)


def _serve() -> None:
    """Ends with its input, so that it cannot outlive a run that is killed."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for module in ("matplotlib.figure", "gaplens.report.rendering"):
        import_module(module)
    answer = "ready"
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        answer = pickle.load(sys.stdin.buffer)()


if __name__ == "__main__":
    _serve()
