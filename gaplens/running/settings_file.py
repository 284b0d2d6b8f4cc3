"""Writes a request's catalog, models and settings into the text of audit.toml."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from embeddings.models.checkpoints import DEFAULT_SOURCE
from embeddings.photos.signatures import concealed
from gaplens.base.errors import InputError
from gaplens.data.files import locate
from gaplens.home import Home
from gaplens.models.model import Model
from gaplens.running import demo
from gaplens.running.locations import model_entry, stored
from gaplens.running.request import Request
from gaplens.steps.settings import parse_settings, read_settings_text
from gaplens.warehouse import open_warehouse, records


def audit_text(home: Home, request: Request) -> str:
    """The home's settings with the request's catalog, models and changes. A home without
    settings gets them from the template."""
    wanted, sources = [stored(home, catalog) for catalog in request.catalogs], request.sources
    named = request.changes.get("models", {})
    first_sources = sources or ([] if any(named.values()) else [DEFAULT_SOURCE])

    def from_template() -> str:
        document = new_document()
        _set_catalog(home, document, wanted)
        return _with_changes(with_models(home, document, first_sources, {}), request.changes)

    if wanted and not home.settings_file.exists():
        return from_template()
    text = read_settings_text(home.settings_file)
    with suppress(TOMLKitError):  # `parse_settings` explains that
        # The user may have written other sections first, such as [requirements].
        if wanted and "dataset" not in tomlkit.parse(text):
            text += "\n" + tomlkit.dumps({"dataset": {"catalog": list(map(concealed, wanted))}})
    settings = parse_settings(text, home.settings_file)
    document: Any = tomlkit.parse(text)
    current = [stored(home, locate(path, str(home.root))) for path in settings.dataset.catalog]
    if list(map(concealed, wanted)) == current:
        if wanted != current:  # the same URLs, perhaps signed again
            _set_catalog(home, document, wanted)
    elif wanted:
        if demo.is_demo(settings):
            return from_template()
        if home.warehouse.exists():
            raise InputError(
                f"{home.root} is an audit of {', '.join(current)}. Use another --home, or change "
                f"`catalog` in {home.settings_file}."
            )
        _set_catalog(home, document, wanted)
    present = settings.models
    if "models" not in document and (sources or named):
        # Once another model is named, the default model is kept only if it already has results.
        sources = [*(DEFAULT_SOURCE for name in present if _has_run(home, name)), *sources]
        present = {}
    return _with_changes(with_models(home, document, sources, present), request.changes)


def _has_run(home: Home, model: str) -> bool:
    """Whether the model has results, or the vectors that `gaplens embed` leaves."""
    if home.model_file(model, "image_vectors").exists():
        return True
    if not home.warehouse.exists():
        return False
    with open_warehouse(home) as database:
        return bool(records(database, "from models where model = ?", model))


def _with_changes(text: str, changes: Mapping[str, Mapping[str, Any]]) -> str:
    """Applies the changes, which are by section and name. None removes a setting."""
    document: Any = tomlkit.parse(text)
    for section, values in changes.items():
        for name, value in values.items():
            if value is None:
                document.get(section, {}).pop(name, None)
            elif document.get(section, {}).get(name) != value:
                table = document.setdefault(section, tomlkit.table(section == "models"))
                if (section, name) == ("dataset", "columns") and isinstance(value, dict):
                    value = {**table.get(name, {}), **value}  # `label` and `cluster` are in it
                table[name] = _as_toml(value, is_inline=section != "models")
    if "models" in changes and not document.get("models"):
        raise InputError("That would leave no model. Give one in `models`.")
    return tomlkit.dumps(document)


def _as_toml(value: Any, is_inline: bool = True) -> Any:
    """Turns a dict into a TOML table without its None values. Inner tables are always inline."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table() if is_inline else tomlkit.table()
    table.update({name: _as_toml(each) for name, each in value.items() if each is not None})
    return table


def new_document() -> Any:
    return tomlkit.parse(
        (files("gaplens.config") / "audit.template.toml").read_text(encoding="utf-8")
    )


def _set_catalog(home: Home, document: Any, catalogs: list[str]) -> None:
    document["dataset"]["catalog"] = catalogs[0] if len(catalogs) == 1 else catalogs
    frame = home.inputs / "catalog.parquet"
    if home.root / catalogs[0] == frame and home.written.owns(frame):
        # A DataFrame has no folder of its own for its photos' paths to start from.
        document["dataset"].setdefault("image_root", Path.cwd().as_posix())


def with_models(
    home: Home, document: Any, sources: Sequence[str], present: dict[str, Model]
) -> str:
    """Adds a model for each source that is not among those `present`, and returns the text."""
    known = {name: model.origin for name, model in present.items()}
    for source in sources:
        name, entry = model_entry(home, source)
        [value, *_] = entry.values()
        if source in known or value in known.values():
            continue
        while name in known:
            name += "-2"
        known[name] = value
        document.setdefault("models", tomlkit.table(is_super_table=True))[name] = entry
    return tomlkit.dumps(document)
