"""From one entry of [models] to the kind of model that it describes."""

from collections.abc import Mapping
from typing import Any

from gaplens.base.errors import suggest
from gaplens.config.base import require_known
from gaplens.models import kind_classes
from gaplens.models.model import Model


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
    naming = {name for kind in kinds for name in kind.required() if values.get(name)}
    fitting = [kind for kind in kinds if naming == set(kind.required()) and kind.takes(values)]
    if not fitting:
        ways = dict.fromkeys(" and ".join(kind.required()) for kind in kinds)
        raise ValueError(f"give exactly one of these: {'; '.join(ways)}")
    own = {name: value for name, value in values.items() if name in fitting[-1].model_fields}
    model: Model = fitting[-1].model_validate(own)
    # Another kind's setting does no harm at its default.
    if others := [name for name in values.keys() - own if values[name] != defaults[name]]:
        raise ValueError(f"`{min(others)}` does not apply to a model of the kind {model.kind}")
    return model


def check_runs(models: dict[str, Model]) -> dict[str, Model]:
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
