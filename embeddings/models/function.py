"""The user's own function: finding it, and loading it from its file."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from gaplens.base.errors import InputError, first_line, suggest

PREFIX = "python:"
IN_MEMORY = "(in memory)"  # stands for the file of a callable that Python handed over

Predict = Callable[[list[Any]], Any]


class FoundFunction(NamedTuple):
    source: str
    revision: str
    path: Path | None
    name: str


def split_source(source: str) -> tuple[str, str]:
    """The file and the function's name."""
    file, _, name = source.removeprefix(PREFIX).rpartition(":")
    if not (file and name):
        raise InputError(
            f"{source!r} names no function. Write python:FILE:NAME, as in python:model.py:predict."
        )
    return file, name


def find_function(source: str, base: Path, revision: str, is_trusted: bool) -> FoundFunction:
    file, name = split_source(source)
    if file == IN_MEMORY:
        return FoundFunction(source, revision, None, name)
    if not is_trusted:
        raise InputError(
            f"{source} runs code. If you trust it, set `trust_remote_code = true` for the model."
        )
    if not (path := base / Path(file).expanduser()).is_file():
        raise InputError(f"There is no file at {path}. Correct the model's `source`.")
    return FoundFunction(source, revision, path, name)


@contextmanager
def loaded(found: FoundFunction, path: Path) -> Iterator[Predict]:
    """Runs the file afresh, as a script that can import the files beside it."""
    module = ModuleType(f"gaplens_model_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    sys.path.insert(0, folder := str(path.parent))
    try:
        try:
            # Not `import`, whose bytecode would miss an edit within the same second.
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        except (Exception, SystemExit) as error:
            raise InputError(f"Could not load {found.source}: {described(error)}") from error
        callables = {name: each for name, each in vars(module).items() if callable(each)}
        if found.name not in callables:
            raise InputError(
                f"{path} has no function {found.name!r}. "
                + (suggest(found.name, callables) if callables else "Define it there.")
            )
        yield callables[found.name]
    finally:
        sys.path.remove(folder)
        del sys.modules[module.__name__]


def described(error: BaseException) -> str:
    """With the last line outside any library that it came through. The first is our own call."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if "-packages" not in frame.filename] or frames
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {first_line(error)}{place}"
