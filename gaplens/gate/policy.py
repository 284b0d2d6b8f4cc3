"""The gate's settings: the caller's arguments, with `[gate]` in audit.toml for those not given."""

import json
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gaplens.base.errors import InputError, first_line
from gaplens.base.values import from_numpy
from gaplens.config import Gate
from gaplens.home import Home
from gaplens.warehouse import Database, records

_LIMITS = {"tolerance", "max_ratio"}


def chosen_policy(
    home: Home, database: Database, arguments: dict[str, Any]
) -> tuple[Gate, list[str]]:
    """The settings to use, and notes that say which saved settings were used or overridden."""
    plain = {n: list(v) if isinstance(v, tuple) else from_numpy(v) for n, v in arguments.items()}
    given = _checked(plain, "Correct these arguments:")
    if home.settings_file.exists():
        path, where = home.settings_file, "[gate]"
        saved = _checked(_section(path), f"Correct [gate] in {path}:")
    else:
        query = "from audit_settings where setting like 'gate.%' and value != 'null'"
        rows, where = records(database, query), "[gate], as the last run recorded it"
        saved = {row["setting"].removeprefix("gate."): json.loads(row["value"]) for row in rows}
    replaced = given.keys() | (_LIMITS if given.keys() & _LIMITS else set())
    used = {name: value for name, value in saved.items() if name not in replaced}
    overridden = {name: saved[name] for name in saved if name not in used}
    overridden = {name: value for name, value in overridden.items() if given.get(name) != value}
    notes = [
        f"{opening} {where}: {_stated(values)}."
        for opening, values in {"From": used, "Overridden in": overridden}.items()
        if values
    ]
    return Gate(**used, **given), notes


def _section(path: Path) -> object:
    """Reads `[gate]` alone. Validating the whole file would import every kind of model, which is
    slow."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"Cannot read [gate], since {path} is not valid TOML in UTF-8: {first_line(error)}."
        ) from None
    for name in document.keys() - {"gate"}:
        if get_close_matches(name.casefold(), ["gate"], cutoff=0.7):
            raise InputError(f"{path} has an unknown section [{name}]. Did you mean [gate]?")
    return document.get("gate", {})


def _checked(values: object, heading: str) -> dict[str, Any]:
    """The settings that are not None. If any is invalid, the error opens with `heading`."""
    try:
        return Gate.model_validate(values).model_dump(exclude_none=True)
    except ValidationError as error:
        problems = [
            "  "
            + ": ".join([*map(str, each["loc"][:1]), each["msg"].removeprefix("Value error, ")])
            for each in error.errors()
        ]
        raise InputError("\n".join([heading, *problems])) from None


def _stated(values: dict[str, Any]) -> str:
    return ", ".join(f"{n} = {json.dumps(v, ensure_ascii=False)}" for n, v in values.items())
