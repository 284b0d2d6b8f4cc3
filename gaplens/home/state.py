"""What a home's stored results were made from. This module is quick to import."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Stamps = dict[str, str | None]


@dataclass
class State:
    # The hash of each of the audit's dependencies, by name, when a run last began.
    dependencies: dict[str, str] = field(default_factory=dict)
    # For each asset that was made whole, the fingerprint of the dependencies that it was made from.
    assets: dict[str, str] = field(default_factory=dict)
    # The last `gaplens run`, if it finished and no step has run since: its request, its summary,
    # and the size and times of every file that it depended on or wrote.
    finished_run: dict[str, Any] | None = None


def stamps(paths: Iterable[str | Path]) -> Stamps:
    """The size and times of each path, or None if it is absent. A file's stamp changes when it is
    written, and a folder's when a file comes or goes."""
    found: Stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
            found[str(path)] = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        except (OSError, ValueError):
            found[str(path)] = None
    return found


def read_state(file: Path) -> State:
    return State(**json.loads(file.read_bytes())) if file.exists() else State()


@contextmanager
def changing_state(file: Path) -> Iterator[State]:
    """Saves the changes that the block makes, which void the finished run unless the block sets a
    new one. The caller holds the home's lock."""
    from gaplens.base.files import write_bytes

    state = read_state(file)
    state.finished_run = None
    yield state
    write_bytes(file, json.dumps(vars(state)).encode())
