"""Writes each `--condition` into [conditions], in the text of audit.toml."""

from contextlib import suppress
from typing import Any

import tomlkit
from pydantic import ValidationError

from embeddings.conditions import CHANGES
from embeddings.conditions.change import change_named
from gaplens.base.errors import InputError, suggest
from gaplens.config.conditions import TRUST, Sweep, steps_of
from gaplens.home import Home
from gaplens.running.locations import stored
from gaplens.running.request import Request
from gaplens.steps.settings import parse_settings


def with_conditions(home: Home, text: str, request: Request) -> str:
    """A new strength joins the entry that is named after its change, which makes that a sweep."""
    for asked in request.conditions:
        sweeps = parse_settings(text, home.settings_file).conditions
        steps = steps_of(sweeps)
        if asked in sweeps or asked in [step.condition for step in steps]:
            continue
        name, change, strength = _parsed(home, asked)
        if (change, strength) in [(step.change, step.strength) for step in steps]:
            continue
        is_code = bool(change_named(change).code_file)
        while name in sweeps and (is_code or sweeps[name].change != change):
            name += "-2"
        entry = tomlkit.inline_table()
        entry[change] = [*sweeps[name].strengths, strength] if name in sweeps else strength
        if is_code:  # to name it on the command line is to trust it, as with --model
            entry[TRUST] = True
        document: Any = tomlkit.parse(text)
        document.setdefault("conditions", tomlkit.table())[name] = entry
        text = tomlkit.dumps(document)
    return text


def _parsed(home: Home, asked: str) -> tuple[str, str, Any]:
    """The name for a new entry, the change and its strength."""
    change, _, text = (part.strip() for part in asked.partition(":"))
    if change not in CHANGES:
        forms = ", ".join(CHANGES.values())
        raise InputError(f"{asked!r} is no condition. {suggest(change, CHANGES)} Write {forms}.")
    name, strength = change, _number(text)
    if change_named(change).code_file and all(parts := text.rpartition(":")):
        name, strength = parts[2].strip("_"), f"{stored(home, parts[0])}:{parts[2]}"
    try:
        Sweep.model_validate({change: strength, TRUST: True})
    except ValidationError as error:
        mistake = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"In the condition {asked!r}, {mistake}.") from None
    return name, change, strength


def _number(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
