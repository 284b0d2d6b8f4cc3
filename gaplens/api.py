"""`gaplens.run` and `gaplens.open`."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from gaplens.audit import Audit
from gaplens.base.errors import InputError, section_of
from gaplens.home import Home
from gaplens.running import Request, audit_as_asked, undone_on_failure
from gaplens.running.isolation import caller_undisturbed
from gaplens.values import from_numpy, require_text

if TYPE_CHECKING:
    import pandas as pd

_SETTINGS_IN_PYTHON = (
    "This call's `models` replace those settings in audit.toml, so put the setting in that model's "
    'entry, as in {"name": {"source": ..., "setting": value}}. For --force, pass force=True.'
)

Place: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = str | Callable[..., Any]
Models: TypeAlias = Source | Sequence[Source] | Mapping[str, Source | Mapping[str, Any] | None]


def run(
    catalog: "Place | Sequence[Place] | pd.DataFrame | None" = None,
    models: Models = (),
    *,
    label: str | Sequence[str] | None = None,
    by: str | Sequence[str | Sequence[str]] | None = None,
    cluster: str | Sequence[str] | Literal[False] | None = None,
    sample: int | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    home: "Place | None" = None,
    force: bool = False,
    task: str | None = None,
    where: Mapping[str, Any] | None = None,
) -> Audit:
    """Audits the models, as `gaplens run` does. What is given is saved in the home's audit.toml,
    beside what earlier calls gave. Paths start from the working directory.

    Args:
        catalog: A path, a URL, a list of them, or a DataFrame with one row per photo.
        models: Sources such as `"siglip2"`, or a name for each with its source or its settings:
            `{"vendor": {"predictions": frame}}`. `None` for a name removes that model. A source
            may be a function from a list of PIL images to their labels or probabilities.
        task: `"classification"`, the default, `"multi-label"`, `"detection"` or `"verification"`.
        label: The column of labels. For several labels it may be a list of 0/1 columns.
        by: Columns to compare by, or intersections such as `"race+gender"`.
        cluster: The column that ties photos together, such as a person or a home. For pairs, the
            columns of the two people. By default it is a column such as `person_id`, if its values
            repeat. `False` says that the rows are independent.
        where: Use only the rows with these values, such as `{"split": "test"}`. A list keeps the
            rows that have any of its values.
        sample: Use about this many photos, in this run alone.
        settings: Anything else of audit.toml, such as `{"dataset": {"positive": "Female"}}`.
        home: The audit's folder. The default is `$GAPLENS_HOME`, else `./audit`.
        force: Run even if nothing has changed, and ask a served model that has no `revision`
            again.

    Raises:
        InputError: For anything that the caller can correct.
    """
    names = by if isinstance(by, list | tuple) else [] if by is None else [by]
    groups = [
        "+".join(map(str, name)) if isinstance(name, list | tuple) else name for name in names
    ]
    labels, clusters = (
        list(each) if isinstance(each, list | tuple) else [] if each is None else [each]
        for each in map(from_numpy, [label, None if cluster is False else cluster])
    )
    for column, group, tie in zip_longest([None, *labels], groups, clusters):
        require_text(task=task, label=column, cluster=tie, by=group)
    sample = from_numpy(sample)
    if sample is not None and not (isinstance(sample, int) and sample > 0):
        raise InputError(f"`sample` is a positive whole number, not {sample!r}.")
    folder = Home(home)
    with caller_undisturbed(), folder.locked(), undone_on_failure(folder):
        from gaplens.running.arguments import changes_for, where_for

        catalogs, sources, changes, functions = changes_for(folder, catalog, models, settings or {})
        request = Request(
            catalogs,
            sources,
            labels,
            groups,
            clusters,
            sample,
            changes,
            task=task,
            functions=functions,
            has_no_clusters=cluster is False,
            where=where_for(where),
        )
        try:
            audit_as_asked(folder, request, force)
        except InputError as error:
            # An entry of `models` replaces the saved one, so an edit of audit.toml would be undone.
            if any(section_of(name) in str(error) for name in changes.get("models", {})):
                raise InputError(f"{error}\n{_SETTINGS_IN_PYTHON}") from error
            raise
    return Audit(folder.root)


def open(home: "Place | None" = None) -> Audit:
    """An audit that has been run. The default home is `$GAPLENS_HOME`, else `./audit`."""
    return Audit(home)
