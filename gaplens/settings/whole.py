"""audit.toml as a whole."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny

from embeddings.models.checkpoints import DEFAULT_SOURCE
from gaplens.base.errors import InputError, counted
from gaplens.model import Model
from gaplens.sections import Analysis, Dataset, Embedding, Group, Prompt, Report
from gaplens.sections.base import Section
from gaplens.sections.gate import Gate
from gaplens.sections.groups import MAX_GROUPS
from gaplens.settings.models import as_model, check_runs

_LONGEST_NAME = 80
# Each is compared with every other: 65,280 pairs, so ten million rows at 3 metrics and 50 levels.
MAX_COMPARED = 256


def _plain_names(named: dict[str, Any]) -> dict[str, Any]:
    """Names become file names and asset keys, which ignore case or punctuation."""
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
        AfterValidator(lambda prompts: _plain_names({"default": Prompt(), **prompts})),
    ] = {"default": Prompt()}
    models: Annotated[
        dict[str, Annotated[SerializeAsAny[Model], BeforeValidator(as_model)]],
        Field(min_length=1),
        AfterValidator(_plain_names),
        AfterValidator(check_runs),
    ] = {"siglip2": as_model({"source": DEFAULT_SOURCE})}
    metrics: dict[str, Annotated[str, Field(min_length=1, max_length=_LONGEST_NAME)]] = {}
    embedding: Embedding = Embedding()
    analysis: Analysis = Analysis()
    report: Report = Report()
    gate: Gate = Gate()

    def check_size(self) -> None:
        """Before a run, and not on reading: a larger home of an earlier release still opens."""
        prompts, models = len(self.prompts), self.models.values()
        compared = sum(prompts if model.takes_prompts else 1 for model in models)
        if compared > MAX_COMPARED:
            raise InputError(
                f"{counted(len(models), 'model')} and {counted(prompts, 'prompt')} make "
                f"{compared:,} to compare, each with every other, and the limit is {MAX_COMPARED}. "
                "Remove some from [models] or [prompts], or split them among several homes: "
                "`gaplens compare --baseline-home` compares across homes."
            )
