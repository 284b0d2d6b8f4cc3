"""Turns the paths and model sources that a user types into those that audit.toml keeps."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from embeddings.models import function
from embeddings.models.checkpoints import SHORT_NAMES
from embeddings.photos.signatures import without_signatures
from gaplens.home import Home
from gaplens.models.entries import one_file_kinds


def model_entry(home: Home, source: str) -> tuple[str, dict[str, Any]]:
    """Returns a name and the settings for a `--model` argument. A relative path in it starts from
    the current folder."""
    source = SHORT_NAMES.get(source.lower(), source)
    short = {full: name for name, full in SHORT_NAMES.items()}.get(source)
    path = without_signatures(source).rpartition(":")[2]
    name = short or re.sub(r"[^A-Za-z0-9_.]+", "-", PurePosixPath(path).name).strip("-._")[:60]
    kind, colon, file = source.partition(":")
    if colon and kind in one_file_kinds():
        return PurePosixPath(name).stem or "model", {kind: stored(home, file)}
    if source.startswith(function.PREFIX):  # naming code in an argument is permission to run it
        file, attribute = function.split_source(source)
        source = f"{function.PREFIX}{stored(home, file)}:{attribute}"
        return name or "model", {"source": source, "trust_remote_code": True}
    if built_in := re.fullmatch(r"open_clip:([^:/]+)/(.+)", source):
        path, name = built_in[2], short or f"{built_in[1]}-{name}"
    if path and Path(path).expanduser().exists():
        source = source.removesuffix(path) + stored(home, path)
    return name or "model", {"source": source}


def stored(home: Home, path: str) -> str:
    """The path as audit.toml keeps it: relative inside the home, so that the home can be moved, and
    absolute outside it."""
    if "://" in path:
        return path
    absolute = Path(path).expanduser().absolute()
    absolute = absolute.parent.resolve() / absolute.name
    inside = absolute.is_relative_to(home.root)
    return (absolute.relative_to(home.root) if inside else absolute).as_posix()
