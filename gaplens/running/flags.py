"""Writes flags such as `--by` and `--lower-is-better` into the text of audit.toml."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomlkit

from gaplens.base.directions import SETTINGS, flag
from gaplens.base.errors import InputError
from gaplens.data.columns import plain_name, role_of
from gaplens.home import Home
from gaplens.running.request import Request
from gaplens.steps.settings import Settings, parse_settings
from gaplens.tasks import TASKS, task_named


def with_grouping(text: str, request: Request) -> str:
    """Adds the request's task, cutoff, columns, row filter and groups to the settings."""
    document: Any = tomlkit.parse(text)
    if request.task:
        document["dataset"]["task"] = request.task
    if request.cutoff is not None:
        document["dataset"]["cutoff"] = request.cutoff
    # If a unit has one cluster, the last --cluster counts, as with most flags.
    task = str(document["dataset"].get("task"))
    takes_several = task in TASKS and task_named(task).clusters_per_unit > 1
    clusters = request.clusters if takes_several else request.clusters[-1:]
    roles: dict[str, Sequence[object]] = {
        "topics": request.labels,
        "cluster": [False] if request.has_no_clusters else clusters,
        "weight": [] if request.weight is None else [request.weight],
    }
    _set_entries(document["dataset"], "columns", {r: c for r, c in roles.items() if c}, role_of)
    _set_entries(document["dataset"], "where", request.where, plain_name)
    for name in request.by:
        parts = [part.strip() for part in name.split("+") if part.strip()]
        groups = document.setdefault("groups", tomlkit.table())
        groups.setdefault(name, parts if len(parts) > 1 else name)
    return tomlkit.dumps(document)


def _set_entries(
    section: Any, name: str, entries: Mapping[str, Sequence[object]], meaning: Callable[[str], str]
) -> None:
    """Sets each entry in the section's table `name`. An entry replaces any whose key is another
    spelling of its own, as judged by `meaning`."""
    for key, values in entries.items():
        table = section.setdefault(name, tomlkit.inline_table())
        for other in [other for other in table if other != key and meaning(other) == meaning(key)]:
            del table[other]
        table[key] = values[0] if len(values) == 1 else list(values)


def with_directions(home: Home, text: str, request: Request) -> str:
    """Puts each metric on its direction's list, such as `lower_is_better`, and off the others."""
    if not request.directions:
        return text
    models = models_with_directions(parse_settings(text, home.settings_file))
    document: Any = tomlkit.parse(text)
    for metric, direction in request.directions:
        if not models:
            raise InputError(
                f"{flag(direction)} describes a column of your own metrics, but no model of this "
                "audit has any. Add one with --model outcomes:FILE, or drop the flag."
            )
        if dict(request.directions)[metric] != direction:
            raise InputError(
                f"{metric!r} is given {flag(direction)} and another direction. Keep one."
            )
        for entry in (document["models"][name] for name in models):
            for way, setting in SETTINGS.items():
                listed = list(entry.get(setting, []))
                if way == direction and metric not in listed:
                    entry[setting] = [*listed, metric]
                elif way != direction and metric in listed:
                    entry[setting] = [each for each in listed if each != metric]
    return tomlkit.dumps(document)


def models_with_directions(settings: Settings) -> list[str]:
    """The names of the models that take settings such as `lower_is_better`."""
    models = settings.audited_models.items()
    return [name for name, model in models if type(model).model_fields.keys() & SETTINGS.values()]
