"""Keeps settings that the user's shell has for other programs away from a library."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_variables(prefix: str) -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)
