"""Which way each of the user's metrics is better. A direction belongs to the metric, so what one
model's settings state holds for every model."""

import shlex
from collections.abc import Mapping

from gaplens.base.directions import SETTINGS, flag, standard_direction
from gaplens.base.errors import InputError, section_of, suggest
from gaplens.models.model import Model


def directions(models: Mapping[str, Model], has_negatives: Mapping[str, bool]) -> dict[str, str]:
    """Each metric's direction. `has_negatives` lists every metric of these models, and says
    whether any of its values is below zero."""
    stated = _stated(models, has_negatives)
    found, undecided = {}, []
    for metric, is_signed in has_negatives.items():
        if direction := stated.get(metric) or standard_direction(metric, is_signed):
            found[metric] = direction
        else:
            undecided.append(metric)
    if undecided:
        raise InputError(_undecided(undecided))
    return found


def _stated(models: Mapping[str, Model], metrics: Mapping[str, bool]) -> dict[str, str]:
    stated, places = dict[str, str](), dict[str, str]()
    for name, model in models.items():
        for direction, setting in SETTINGS.items():
            place = f"{section_of(name)} {setting}"
            for metric in getattr(model, setting):
                if metric not in metrics:
                    raise InputError(
                        f"{place}: no file of outcomes has the metric {metric!r}. "
                        + suggest(metric, metrics)
                    )
                if stated.setdefault(metric, direction) != direction:
                    raise InputError(
                        f"{metric!r} is in both {places[metric]} and {place}. A metric has one "
                        "direction for all models, so remove it from one of them in audit.toml."
                    )
                places.setdefault(metric, place)
    return stated


def _undecided(metrics: list[str]) -> str:
    lines = [
        "It is not known whether higher or lower is better in these columns of outcomes: "
        f"{', '.join(map(repr, metrics))}. Give each one of these flags:"
    ]
    example = shlex.quote(metrics[0])
    uses = {"lower": "an error or a loss", "higher": "a score", "zero": "a signed error"}
    lines += [f"  {flag(way):18} {example}   for {use}" for way, use in uses.items()]
    lines.append(
        "Or list them in audit.toml, under the model, as `lower_is_better`, `higher_is_better` or "
        '`nearest_zero`. To use only some columns, list those there: columns = { mae = "mae" }.'
    )
    return "\n".join(lines)
