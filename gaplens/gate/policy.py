"""A gate's settings: the caller's arguments, with its section of audit.toml for those not given."""

import json
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from gaplens.base.errors import InputError, first_line
from gaplens.base.values import from_numpy
from gaplens.config import Policy
from gaplens.gate.recorded import recorded_settings
from gaplens.home import Home
from gaplens.warehouse import Database

AnyPolicy = TypeVar("AnyPolicy", bound=Policy)
# Settings by name. Each entry of a table is a setting of its own, such as `min.top1`.
Flat = dict[str, Any]


def chosen_policy(
    kind: type[AnyPolicy], home: Home, database: Database, arguments: dict[str, Any]
) -> tuple[AnyPolicy, list[str]]:
    """The settings to use, and notes that say which saved settings were used or overridden."""
    given = _checked(kind, _plain(arguments), "Correct these arguments:")
    where = f"[{kind.SECTION}]"
    if (path := home.settings_file).exists():
        saved = _checked(kind, _section(path, kind.SECTION), f"Correct {where} in {path}:")
    else:
        where += ", as the last run recorded it"
        saved = _flat(recorded_settings(database, kind.SECTION))
    used = {name: value for name, value in saved.items() if not kind.is_replaced(name, given)}
    overridden = {name: saved[name] for name in saved if name not in used}
    overridden = {name: value for name, value in overridden.items() if given.get(name) != value}
    notes = [
        f"{opening} {where}: {_stated(values)}."
        for opening, values in {"From": used, "Overridden in": overridden}.items()
        if values
    ]
    return kind(**_nested(used | given)), notes


def _section(path: Path, section: str) -> object:
    """Reads one section alone. Validating the whole file would import every kind of model, which
    is slow."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"Cannot read [{section}], since {path} is not valid TOML in UTF-8: "
            f"{first_line(error)}."
        ) from None
    for name in document.keys() - {section}:
        if get_close_matches(name.casefold(), [section], cutoff=0.7):
            raise InputError(f"{path} has an unknown section [{name}]. Did you mean [{section}]?")
    return document.get(section, {})


def _plain(value: Any) -> Any:
    """An argument with lists for its tuples, and Python's own numbers for NumPy's."""
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return list(value) if isinstance(value, tuple) else from_numpy(value)


def _checked(kind: type[Policy], values: object, heading: str) -> Flat:
    """The settings that are not None. If any is invalid, the error opens with `heading`."""
    try:
        return _flat(kind.model_validate(values).model_dump(exclude_none=True))
    except ValidationError as error:
        lines = [heading]
        for each in error.errors():
            name = ".".join(part for part in each["loc"] if isinstance(part, str))
            lines.append(": ".join(filter(None, [name, each["msg"].removeprefix("Value error, ")])))
        raise InputError("\n  ".join(lines)) from None


def _flat(settings: dict[str, Any]) -> Flat:
    found: Flat = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            found |= {f"{name}.{key}": each for key, each in value.items()}
        else:
            found[name] = value
    return found


def _nested(settings: Flat) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in settings.items():
        table, dot, key = name.partition(".")
        found[table] = found.get(table, {}) | {key: value} if dot else value
    return found


def _stated(values: dict[str, Any]) -> str:
    return ", ".join(f"{n} = {json.dumps(v, ensure_ascii=False)}" for n, v in values.items())
