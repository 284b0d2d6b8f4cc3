"""Process-wide state: environment variables and the garbage collector."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_variables(prefix: str) -> Iterator[None]:
    """Hides the environment variables that start with `prefix` during the block, so that a library
    does not pick up settings that the user made for another program."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def collect_garbage_seldom() -> None:
    """Makes garbage collection rare. Imports and a large catalog create millions of long-lived
    objects, and scanning them again and again is slow."""
    gc.set_threshold(1_000_000)
