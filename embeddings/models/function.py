"""The user's own function: finding it, and loading it from its file."""

import hashlib
import sys
import sysconfig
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


def load_function(source: str, path: Path, name: str) -> Predict:
    """Runs the file afresh, as a script that can import the files beside it."""
    module = ModuleType(f"gaplens_model_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    try:
        with _importing_from(path.parent):
            # Not `import`, whose bytecode would miss an edit within the same second.
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise InputError(f"Could not load {source}: {described(error)}") from error
    callables = {key: each for key, each in vars(module).items() if callable(each)}
    if name not in callables:
        remedy = suggest(name, callables) if callables else "Define it there."
        raise InputError(f"{path} has no function {name!r}. {remedy}")
    return _importing_from(path.parent)(callables[name])


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def described(error: BaseException) -> str:
    """The error with the last file and line outside any library. The traceback's first frame is
    skipped, since it is gaplens's own call."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    libraries = tuple(map(sysconfig.get_path, ["stdlib", "purelib", "platlib"]))
    own = [frame for frame in frames if not frame.filename.startswith(libraries)] or frames
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {first_line(error)}{place}"
