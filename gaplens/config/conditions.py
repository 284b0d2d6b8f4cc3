"""The entries of [conditions]. Each changes the photos in one way, at one strength or several."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from embeddings.conditions import CHANGES
from embeddings.conditions.change import change_named
from gaplens.config.base import Section, require_known

MAX_CONDITIONS = 32
TRUST = "trust_remote_code"


class Step(NamedTuple):
    """One condition: an entry at one of its strengths."""

    condition: str  # the entry's name, followed by `:STRENGTH` in a sweep
    sweep: str  # the entry's name
    change: str
    strength: Any


class Sweep(Section):
    """An entry is written as `{ CHANGE = STRENGTH }`, or with a list of strengths."""

    change: str
    strengths: list[Any]  # the mildest first

    @model_validator(mode="wrap")
    @classmethod
    def _as_written(cls, entry: Any, handler: Any) -> Self:
        changes = [key for key in entry if key != TRUST] if isinstance(entry, Mapping) else []
        require_known(changes, CHANGES)
        if len(changes) != 1:
            raise ValueError("give one change, such as { blur = 0.02 } or { jpeg = [20, 5] }")
        [name] = changes
        change, given = change_named(name), entry[name]
        strengths = given if isinstance(given, list) and given else [given]
        for strength in strengths:
            if not change.is_valid(strength):
                raise ValueError(f"{name} cannot be {strength!r}: give {change.expected}")
        if change.code_file and strengths[1:]:
            raise ValueError("give each function a condition of its own")
        if change.code_file and entry.get(TRUST) is not True:
            raise ValueError(f"it runs code. If you trust it, add `{TRUST} = true` to it")
        ordered = sorted(dict.fromkeys(strengths), key=change.severity)
        return handler({"change": name, "strengths": ordered})


def steps_of(sweeps: Mapping[str, Sweep]) -> list[Step]:
    return [
        Step(f"{name}:{each:g}" if sweep.strengths[1:] else name, name, sweep.change, each)
        for name, sweep in sweeps.items()
        for each in sweep.strengths
    ]


def code_files(sweeps: Mapping[str, Sweep], base: Path) -> list[Path]:
    """The files of the user's own functions. Their paths start from `base`."""
    finders = ((change_named(step.change).code_file, step.strength) for step in steps_of(sweeps))
    return [find(strength, base) for find, strength in finders if find]


def check_count(sweeps: dict[str, Sweep]) -> dict[str, Sweep]:
    if (count := len(steps_of(sweeps))) > MAX_CONDITIONS:
        raise ValueError(f"there are {count} conditions, and the limit is {MAX_CONDITIONS}")
    return sweeps
