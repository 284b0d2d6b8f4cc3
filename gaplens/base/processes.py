"""Runs functions in a second Python process, so that two cores can work at once.

multiprocessing is not used: it would either fork DuckDB's threads, or run the user's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import Any, BinaryIO

import cloudpickle

from gaplens.base.environment import collect_garbage_seldom


class HelperEnded(RuntimeError):
    status: int  # as subprocess gives it: -9 for a process that was killed


class Helper:
    """A process that runs one pickled function at a time. It exits when its standard input closes,
    so it cannot outlive a run that is killed."""

    def __init__(self, *modules: str) -> None:
        """Starts the process and returns at once. The process imports `modules` while it waits."""
        self._busy = Lock()
        self._printed = TemporaryFile()  # noqa: SIM115
        variables = {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            # The other cores are busy, and OpenMP's threads would spin as they wait for each other.
            "OMP_NUM_THREADS": "1",
        }
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            cwd=sys.prefix,  # on Windows, no folder that a process is in can be moved
            env=os.environ | variables,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[[], Any]) -> Any:
        [result] = self.stream(lambda: [function()])
        return result

    def stream(self, function: Callable[[], Iterable[Any]]) -> Iterator[Any]:
        """Runs a generator in the helper, and yields its items. Stopping early kills the helper."""
        with self._busy:
            try:
                self._send(function, is_answered=True)
                while (answer := pickle.load(self._process.stdout))[0] == "item":
                    yield answer[1]
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                raise self._death() from None
            except BaseException:
                self.end()
                raise
        if answer[1]:
            raise answer[1]

    def prepare(self, function: Callable[[], object]) -> None:
        """Starts a call without waiting for it. Its errors are ignored, so it should only warm
        up."""
        with self._busy, suppress(BrokenPipeError):
            self._send(function, is_answered=False)

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        self._process.stdout.close()
        self._printed.close()

    def _death(self) -> HelperEnded:
        """Cleans up after a helper that has died, and returns an error with the end of its
        output."""
        with suppress(subprocess.TimeoutExpired):  # killing it would hide its own status
            self._process.wait(timeout=5)
        self._printed.seek(0)
        last_words = self._printed.read()[-2000:].decode(errors="replace")
        self.end()
        status = self._process.returncode
        death = HelperEnded(f"A helper process ended with status {status}.\n{last_words}".strip())
        death.status = status
        return death

    def _send(self, function: Callable[[], object], is_answered: bool) -> None:
        pickle.dump((cloudpickle.dumps(function), is_answered), self._process.stdin)
        self._process.stdin.flush()


@contextmanager
def meanwhile(function: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Calls `function` in a helper during the block, and yields a function that waits for it.
    Errors are ignored, so the call should only fill a cache."""
    helper = Helper()

    def work() -> None:
        with suppress(Exception):
            helper.call(function)
        helper.end()

    thread = Thread(target=work)
    thread.start()
    try:
        yield thread.join
    finally:
        helper.end()
        thread.join()


def _serve(modules: list[str]) -> None:
    """The helper's main loop: it runs each call, and writes the answers to standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to act on
    collect_garbage_seldom()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # anything that a library prints goes to stderr, and not among the answers
    # On Windows, a DLL that loads waits for as long as any thread is reading standard input.
    asked = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calls: SimpleQueue[tuple[bytes, bool]] = SimpleQueue()
    Thread(target=_listen, args=[asked, calls], daemon=True).start()
    for module in modules:
        with suppress(Exception):  # a call that needs the module will raise the error
            import_module(module)
    while True:
        packed, is_answered = calls.get()
        if not is_answered:
            with suppress(Exception):
                pickle.loads(packed)()
            continue
        for answer in _answers(packed):
            answers.write(answer)
            answers.flush()


def _listen(asked: BinaryIO, calls: SimpleQueue[tuple[bytes, bool]]) -> None:
    """Queues incoming calls. It ends the process when the caller closes the pipe or dies."""
    try:
        while True:
            calls.put(pickle.load(asked))
    finally:
        os._exit(0)


def _answers(packed: bytes) -> Iterator[bytes]:
    try:
        for item in pickle.loads(packed)():
            yield pickle.dumps(("item", item))
    except Exception as error:
        yield pickle.dumps(("end", _portable(error)))
    else:
        yield pickle.dumps(("end", None))


def _portable(error: Exception) -> Exception:
    """A copy of the error that can be pickled, with its traceback as a note."""
    whole = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(whole)
    copy.add_note(f"In a helper process:\n{whole}")
    return copy


if __name__ == "__main__":
    _serve(sys.argv[1:])
