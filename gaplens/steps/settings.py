"""audit.toml as a whole: the sections of `gaplens.config`, with the task and the models checked."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)

from embeddings.models.checkpoints import DEFAULT_SOURCE
from embeddings.photos.storage import unpacked_suffix
from gaplens import config
from gaplens.base.errors import InputError, counted
from gaplens.config.conditions import steps_of
from gaplens.config.wording import problems
from gaplens.models.changed import check_changed_results
from gaplens.models.entries import as_model, check_runs
from gaplens.models.model import Model
from gaplens.tasks import TASKS, task_named

# Each is compared with every other: 65,280 pairs, so ten million rows at 3 metrics and 50 levels.
MAX_COMPARED = 256


class Dataset(config.Dataset):
    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str) -> str:
        if task not in TASKS:
            raise ValueError(f"give one of {', '.join(map(repr, TASKS))}")
        return task

    @model_validator(mode="after")
    def _task_by_suffix(self) -> Self:
        for task in map(task_named, TASKS):
            if task.suffix and task.suffix in map(unpacked_suffix, self.catalog):
                if self.task != task.name and "task" in self.model_fields_set:
                    raise ValueError(f"the `task` of a {task.suffix} catalog is {task.name!r}")
                object.__setattr__(self, "task", task.name)
        return self

    @model_validator(mode="after")
    def _fits_task(self) -> Self:
        for task in map(task_named, TASKS):
            for name in task.settings:
                if getattr(self, name) is not None and name not in task_named(self.task).settings:
                    raise ValueError(f'`{name}` needs `task = "{task.name}"`')
        return self


class Settings(config.Settings):
    dataset: Dataset
    models: Annotated[
        dict[str, Annotated[SerializeAsAny[Model], BeforeValidator(as_model)]],
        Field(min_length=1),
        AfterValidator(config.check_names),
        AfterValidator(check_runs),
    ] = {"siglip2": as_model({"source": DEFAULT_SOURCE})}

    @model_validator(mode="after")
    def _changed_results_fit(self) -> Self:
        check_changed_results(self.models, steps_of(self.conditions))
        return self

    @property
    def audited_models(self) -> dict[str, Model]:
        """The entries of [models], without those that hold results under a condition."""
        return {name: model for name, model in self.models.items() if not model.of}

    def check_size(self) -> None:
        """Refuses too many models. This is checked before a run, so a larger home can still be
        read."""
        prompts, models = len(self.prompts), self.audited_models.values()
        compared = sum(prompts if model.takes_prompts else 1 for model in models)
        if compared > MAX_COMPARED:
            raise InputError(
                f"{counted(len(models), 'model')} and {counted(prompts, 'prompt')} make "
                f"{compared:,} to compare, each with every other, and the limit is {MAX_COMPARED}. "
                "Remove some from [models] or [prompts], or split them among several homes: "
                "`gaplens compare --baseline-home` compares across homes."
            )


def read_settings_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(
            f"There is no audit in {path.parent}. Start one with `gaplens run CATALOG` or "
            "`gaplens demo`, or point --home at one."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None


def parse_settings(text: str, path: Path) -> Settings:
    try:
        given = tomllib.loads(text)
        return Settings.model_validate(given)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        lines = [f"Correct these settings in {path}:", *problems(error, given)]
        raise InputError("\n  ".join(lines)) from None


def load_settings(path: Path) -> Settings:
    return parse_settings(read_settings_text(path), path)
