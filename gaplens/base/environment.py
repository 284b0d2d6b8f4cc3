"""The settings of the whole process: its variables, and its garbage collector."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_variables(prefix: str) -> Iterator[None]:
    """Keeps those that the user's shell has for other programs away from a library."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def collect_garbage_seldom() -> None:
    """Imports and a large catalog make millions of objects, and none of them is garbage."""
    gc.set_threshold(1_000_000)
