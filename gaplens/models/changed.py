"""Entries of [models] with `of` and `condition`: a model's results on photos that were changed
elsewhere."""

from collections.abc import Mapping, Sequence

from gaplens.base.errors import section_of, suggest
from gaplens.config import check_names
from gaplens.config.conditions import Step
from gaplens.models.model import Model, Runnable


def check_changed_results(models: Mapping[str, Model], steps: Sequence[Step]) -> None:
    """`steps` are the conditions that gaplens applies itself."""
    entries = {name: m for name, m in models.items() if (m.of, m.condition) != (None, None)}
    seen: dict[object, str] = {}
    for name, model in entries.items():
        if mistake := _mistake(model, models, steps):
            raise ValueError(f"{section_of(name)} {mistake}")
        if (twin := seen.setdefault((model.of, model.condition), name)) != name:
            raise ValueError(f"{twin} and {name} have the same `of` and `condition`. Keep one")
    for name, model in models.items():
        for run in entries.keys() & model.runs:
            raise ValueError(f"{name} is the mean of {run}, which has `of`. Name the clean runs")
    own = {str(model.condition) for model in entries.values()} - {s.condition for s in steps}
    check_names(dict.fromkeys([*(step.sweep for step in steps), *sorted(own)]))


def _mistake(model: Model, models: Mapping[str, Model], steps: Sequence[Step]) -> str | None:
    if not (model.of and model.condition):
        return "needs both `of`, the model's name, and `condition`, a name for the change"
    if not model.files:
        return "has `of`, which is only for a file of results. For a `source`, use [conditions]"
    owners = [name for name, each in models.items() if not (each.of or each.runs)]
    if model.of not in owners:
        return f"is `of` {model.of!r}, which is no model with clean results of its own. " + suggest(
            model.of, owners
        )
    if "threshold" in model.model_fields_set:
        return f"takes no `threshold`, since that of {model.of} is used. Remove it"
    names = [step.condition for step in steps if model.condition in (step.sweep, step.condition)]
    if names and model.condition not in names:
        return f"names a sweep. Name one of its conditions, such as {names[0]!r}"
    if names and isinstance(models[model.of], Runnable):
        return f"is not needed: gaplens runs {model.of} under {model.condition!r}. Remove one"
    return None


def with_settings_of(owner: Model, model: Model) -> Model:
    """Changed results are read as the clean ones are, unless their entry says otherwise. A file of
    another kind takes only the threshold."""
    given = owner.model_fields_set - model.model_fields_set
    names = (
        given if owner.kind == model.kind else given & {"threshold"} & {*type(model).model_fields}
    )
    return model.model_copy(update={name: getattr(owner, name) for name in names})
