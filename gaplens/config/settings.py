"""All sections of audit.toml but [models], whose entries only the kinds of model can check.

`gaplens.steps.settings` adds that section.
"""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from gaplens.config.base import Section
from gaplens.config.gate import Gate
from gaplens.config.groups import MAX_GROUPS, Group
from gaplens.config.sections import Analysis, Dataset, Embedding, Prompt, Report

_LONGEST_NAME = 80


def check_names(named: dict[str, Any]) -> dict[str, Any]:
    """Names become file names and Dagster asset keys, so they must differ in more than case or
    punctuation."""
    seen: dict[str, str] = {}
    for name in named:
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"the name {name!r} is over {_LONGEST_NAME} characters. Shorten it")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
            raise ValueError(f"the name {name!r} may hold only letters, digits, '.', '_' and '-'")
        if (twin := seen.setdefault(re.sub(r"[.-]", "_", name.lower()), name)) != name:
            raise ValueError(f"the names {twin!r} and {name!r} are too alike; change one")
    return named


def _as_prompt(value: object) -> object:
    return {"template": value} if isinstance(value, str | list) else value


def _as_group(value: object) -> object:
    if isinstance(value, list):
        return {"parts": value}
    return {"column": value} if isinstance(value, str) else value


class Settings(Section):
    dataset: Dataset
    groups: Annotated[
        dict[str, Annotated[Group, BeforeValidator(_as_group)]], Field(max_length=MAX_GROUPS)
    ] = {}
    prompts: Annotated[
        dict[str, Annotated[Prompt, BeforeValidator(_as_prompt)]],
        AfterValidator(lambda prompts: check_names({"default": Prompt(), **prompts})),
    ] = {"default": Prompt()}
    metrics: dict[str, Annotated[str, Field(min_length=1, max_length=_LONGEST_NAME)]] = {}
    embedding: Embedding = Embedding()
    analysis: Analysis = Analysis()
    report: Report = Report()
    gate: Gate = Gate()
