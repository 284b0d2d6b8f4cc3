"""From an entry of [models] to the kind of model that it describes."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from gaplens.base.errors import suggest
from gaplens.config.base import require_known
from gaplens.models import KINDS
from gaplens.models.model import Model


def kind_classes() -> dict[str, type[Model]]:
    return {
        kind: getattr(import_module(f"{__package__}.{kind}"), kind.title().replace("_", ""))
        for kind in KINDS
    }


def one_file_kinds() -> list[str]:
    """The kinds that need only one file, which a setting with the kind's name gives."""
    return [kind for kind, model in kind_classes().items() if model.file_settings() == [kind]]


def with_true_kind(model: Model, base: Path) -> Model:
    """A source such as `hf:NAME` does not say what kind of model it is, but its files do."""
    kind = model.kind_by_architecture(base)
    if kind is None or kind == model.kind:
        return model
    return kind_classes()[kind].model_validate(model.model_dump(exclude_unset=True))


def as_model(values: Any) -> Any:
    if not isinstance(values, Mapping):
        return values
    kinds = kind_classes().values()
    defaults = {
        name: None if field.is_required() else field.default
        for kind in kinds
        for name, field in kind.model_fields.items()
    }
    require_known(values, defaults)
    given = {name for kind in kinds for name in kind.required() if values.get(name)}
    fitting = [kind for kind in kinds if given == set(kind.required()) and kind.accepts(values)]
    if not fitting:
        ways = dict.fromkeys(" and ".join(kind.required()) for kind in kinds)
        raise ValueError(f"give exactly one of these: {'; '.join(ways)}")
    own = {name: value for name, value in values.items() if name in fitting[-1].model_fields}
    model: Model = fitting[-1].model_validate(own)
    # A setting of another kind is harmless while it has its default value.
    if others := [name for name in values.keys() - own if values[name] != defaults[name]]:
        raise ValueError(f"`{min(others)}` does not apply to a model of the kind {model.kind}")
    return model


def check_runs(models: dict[str, Model]) -> dict[str, Model]:
    """Checks that each mean of runs names models that have results, and names each once."""
    single = [name for name, model in models.items() if not model.runs]
    for name, model in models.items():
        for run in model.runs:
            if run not in single:
                raise ValueError(
                    f"{name} is the mean of {run!r}, which is no model with results of its own. "
                    + suggest(run, single)
                )
            if model.runs.count(run) > 1:
                raise ValueError(f"{name} names {run!r} twice. Name each run once")
    return models
