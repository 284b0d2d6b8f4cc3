"""Turns the arguments of `gaplens.run` into settings. A DataFrame is saved in HOME/inputs, so that
the command and the UI can run the same audit again."""

import io
import os
import re
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import pyarrow.parquet as pq

from embeddings.models import imagenet
from embeddings.models.function import IN_MEMORY, PREFIX
from gaplens.base.errors import InputError
from gaplens.base.values import from_numpy
from gaplens.home import Home
from gaplens.models.entries import kind_classes, one_file_kinds
from gaplens.running.frames import frame_table, is_frame
from gaplens.running.locations import model_entry, stored

Changes = dict[str, dict[str, Any]]
Functions = dict[str, Callable[..., Any]]
# The settings that are always a file, and those that are a file, a name or a value.
_FILES = {"exclude", "file", "image_root", "label_map", "topics"}
_FILES.update(name for kind in kind_classes().values() for name in kind.file_settings())
_PERHAPS_FILES = {"classes", "threshold", "vocabulary"}


def changes_for(
    home: Home, catalog: Any, models: Any, settings: Mapping[str, Any]
) -> tuple[list[str], list[str], Changes, Functions]:
    """Returns the catalogs' paths, the sources of unnamed models, the changes to the settings, and
    the models that are Python functions."""
    changes: Changes = {}
    for section, values in settings.items():
        if not isinstance(values, Mapping):
            raise InputError(
                f"Put {section!r} under its section of audit.toml, as in "
                "settings={'analysis': {'remedies': True}}."
            )
        changes[section] = dict(values)
    sources = []
    if isinstance(models, Mapping):
        changes.setdefault("models", {}).update(models)
    else:
        sources = [
            _text(each, "A model's source") for each in _listed(models) if not callable(each)
        ]
        for each in filter(callable, _listed(models)):
            name, named = _name_of(each), changes.setdefault("models", {})
            while name in named:
                name += "-2"
            named[name] = each
    for section in changes.keys() & {"dataset", "analysis"}:
        changes[section] = _with_files(home, section, changes[section])
    for section in changes.keys() & {"prompts", "groups"}:
        for name, entry in changes[section].items():
            if isinstance(entry, Mapping):
                changes[section][name] = _with_files(home, f"{section}.{name}", entry)
    functions: Functions = {}
    for name, model in changes.get("models", {}).items():
        if callable(source := model.get("source") if isinstance(model, Mapping) else model):
            functions[str(name)] = source
        changes["models"][name] = None if model is None else _model(home, name, model)
    catalog = _saved(home, "catalog", catalog) if is_frame(catalog) else catalog
    catalogs = [] if catalog is None else [_text(each, "The catalog") for each in _listed(catalog)]
    return catalogs, sources, plain(changes), functions


def where_for(where: Any) -> dict[str, Any]:
    """The `where` argument as a list of values for each column."""
    if not isinstance(where, Mapping | None):
        raise InputError(f"`where` takes a dict such as {{'split': 'test'}}, not {where!r}.")
    return {str(column): plain(_listed(from_numpy(each))) for column, each in (where or {}).items()}


def _model(home: Home, name: str, model: Any) -> dict[str, Any]:
    """The settings of a model that is given as a source, a function or a dict."""
    if is_frame(model):
        ways = " or ".join(f"{{{kind!r}: frame}}" for kind in one_file_kinds())
        raise InputError(f"Say what the DataFrame of {name} holds: {ways}.")
    given = dict(model) if isinstance(model, Mapping) else {"source": model}
    found = _with_files(home, f"models.{name}", given)
    if callable(source := found.get("source")):
        return found | {"source": f"{PREFIX}{IN_MEMORY}:{_name_of(source)}"}
    if "source" in found:
        found = model_entry(home, _text(found.pop("source"), f"The source of {name}"))[1] | found
    return found


def _name_of(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    return re.sub(r"[^A-Za-z0-9_]+", "", name).strip("_")[:60] or "function"


def _with_files(home: Home, owner: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values with each DataFrame saved, and each path as audit.toml keeps it."""
    found = dict(values)
    for name, value in values.items():
        is_file = is_frame(value) or isinstance(value, str | os.PathLike)
        is_file = is_file and not (isinstance(value, str) and value in imagenet.SUBSETS)
        if (name in _FILES and value is not None) or (name in _PERHAPS_FILES and is_file):
            where = f"{owner}.{name}"
            path = _saved(home, where, value) if is_frame(value) else value
            found[name] = stored(home, _text(path, where))
    return found


def _saved(home: Home, name: str, frame: Any) -> PurePath:
    pq.write_table(frame_table(frame, name), buffer := io.BytesIO())
    path = home.inputs / f"{quote(name, safe='')}.parquet"
    home.written.claim(path)
    home.save(path, buffer.getvalue())
    return path


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{what} must be text or a path, not a {type(value).__name__}.")
    return os.fspath(value)


def plain(value: Any) -> Any:
    """The value in types that TOML can hold. NumPy's numbers and arrays become Python's."""
    value = from_numpy(value)
    if isinstance(value, Mapping):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_text(each, "A list's item") if each is None else plain(each) for each in value]
    return value if isinstance(value, str | int | float | None) else _text(value, "A setting")
