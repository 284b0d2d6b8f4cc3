"""Makes Ctrl-C always end in a KeyboardInterrupt. DuckDB, matplotlib and other libraries turn it
into errors of their own, often with no trace of the cause."""

import _thread
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


def is_interrupt(error: BaseException | None) -> bool:
    """Whether this is a KeyboardInterrupt, or the exception that Dagster raises in its place."""
    return isinstance(error, KeyboardInterrupt) or "Interrupted" in type(error).__name__


@contextmanager
def interrupts_kept() -> Iterator[None]:
    """Whatever the block raises after a Ctrl-C becomes a KeyboardInterrupt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Dagster replaces the signal handler, but Python writes each signal's number to this socket.
    heard, sent = socket.socketpair()
    with heard, sent, _repeated_if_dropped():
        heard.setblocking(False)
        sent.setblocking(False)
        previous = signal.set_wakeup_fd(sent.fileno(), warn_on_full_buffer=False)
        try:
            yield
        except BaseException as error:
            with suppress(BlockingIOError):
                if signal.SIGINT in heard.recv(4096):
                    raise KeyboardInterrupt from error
            raise
        finally:
            signal.set_wakeup_fd(previous)


@contextmanager
def _repeated_if_dropped() -> Iterator[None]:
    """Raises an interrupt again if it arrived in a finalizer, where Python would only print it."""
    previous = sys.unraisablehook

    def hook(dropped: Any) -> None:
        if is_interrupt(dropped.exc_value):
            threading.Timer(0.05, _thread.interrupt_main).start()
        else:
            previous(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = previous
