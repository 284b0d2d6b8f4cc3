"""The Python API: `gaplens.run`, `gaplens.open`, and the `Audit` that they return."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from gaplens.base.errors import InputError, section_of
from gaplens.base.values import from_numpy, require_text
from gaplens.gate import gate
from gaplens.gate.comparison import Comparison, comparison_of
from gaplens.gate.conditions import enter_condition
from gaplens.gate.requirements import judge
from gaplens.gate.requirements.assessment import Assessment, assessment_of
from gaplens.home import Home
from gaplens.paper.report.phrases import gap_change
from gaplens.running import Request, audit_as_asked, undone_on_failure
from gaplens.running.isolation import caller_undisturbed
from gaplens.running.summary import summaries, summary_html
from gaplens.tables import Tables
from gaplens.warehouse import Database, open_warehouse, table_names
from gaplens.warehouse.migration import Feature, lacks, open_migrated
from gaplens.warehouse.querying import empty_table_notes
from gaplens.warehouse.saved_slices import save_slice

if TYPE_CHECKING:
    import pandas as pd

_SETTINGS_IN_PYTHON = (
    "This call's `models` replace those settings in audit.toml, so put the setting in that model's "
    'entry, as in {"name": {"source": ..., "setting": value}}. For --force, pass force=True.'
)
_NO_REQUIREMENT = (
    "There is no requirement to check. Give one such as --min METRIC=0.9, --max METRIC=0.05 or "
    "--max-ratio 1.25, or write it under [requirements] in audit.toml."
)

Place: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = str | Callable[..., Any]
Models: TypeAlias = Source | Sequence[Source] | Mapping[str, Source | Mapping[str, Any] | None]


class Audit(Tables):
    """A finished audit. It keeps no connection open, so it never blocks a run and always reads the
    latest results."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._home = Home(home)
        open_warehouse(self._home).close()

    @property
    def home(self) -> Path:
        return self._home.root

    @property
    def report(self) -> Path:
        return self._home.report / "index.html"

    def compare(
        self,
        baseline: str,
        candidate: str,
        *,
        by: str | Sequence[str] | None = None,
        metric: str | Sequence[str] | None = None,
        tolerance: float | None = None,
        baseline_home: "str | os.PathLike[str] | Audit | None" = None,
        rule: str | None = None,
        topic: str | Sequence[str] | None = None,
        max_ratio: float | None = None,
        condition: str | None = None,
    ) -> Comparison:
        """Is the candidate no worse than the baseline? `[gate]` in audit.toml gives the defaults.

        Args:
            baseline: `MODEL` or `MODEL/PROMPT`, in `baseline_home` if that is given.
            candidate: Likewise, in this audit.
            by: One dimension or several. The default is all of them.
            metric: Likewise, metrics. The default is the lead one and those that it can hide.
            tolerance: The loss that is allowed. The default is `[analysis] tolerance`, or else 0.02
                for a rate and a tenth of a standard deviation for any other metric.
            baseline_home: An earlier audit of the same catalog. Images are paired by id.
            rule: Under `"every"`, the default, no level may lose more than is allowed, nor may the
                whole dataset. `"worst"` sets the two worst levels against each other.
            topic: Judge each of these labels by itself, in place of all together.
            max_ratio: In place of `tolerance`, the factor by which a rate of errors may grow.
            condition: Judge both models' results under this condition, in place of the clean ones.
        """
        from gaplens.config import Gate  # only the gates need pydantic
        from gaplens.gate.policy import chosen_policy

        require_text(baseline=baseline, candidate=candidate, condition=condition)
        asked = {"rule": rule, "by": by, "metric": metric, "topic": topic}
        limits = {"tolerance": tolerance, "max_ratio": max_ratio}
        other = baseline_home.home if isinstance(baseline_home, Audit) else baseline_home
        # An unset variable in CI gives an empty path, and the model would pass against itself.
        if other is not None and (other == "" or Home(other).root == self.home):
            raise InputError("--baseline-home must name another home than the candidate's.")
        with caller_undisturbed(), ExitStack() as stack:
            database = stack.enter_context(open_migrated(self._home))
            policy, notes = chosen_policy(Gate, self._home, database, asked | limits)
            old = database if other is None else stack.enter_context(open_migrated(Home(other)))
            under = enter_condition(condition, [(old, baseline), (database, candidate)])
            result = gate((old, database), baseline, candidate, policy)
            result.notes += under.notes + notes
            study_notes = (lambda *_: []) if condition else gap_change
            return comparison_of(
                result, baseline, candidate, (old, database), study_notes, under.name
            )

    def check(
        self,
        model: str,
        *,
        min: Mapping[str, float] | None = None,
        max: Mapping[str, float] | None = None,
        max_ratio: float | None = None,
        by: str | Sequence[str] | None = None,
        metric: str | Sequence[str] | None = None,
        on: str | None = None,
        condition: str | None = None,
    ) -> Assessment:
        """Does the model meet the requirements in every group? `[requirements]` in audit.toml gives
        the defaults.

        Args:
            model: `MODEL` or `MODEL/PROMPT`.
            min: The lowest figure allowed in each of these metrics, such as `{"top1": 0.9}`.
            max: Likewise, the highest. Where nearest zero is best, it is a distance from zero.
            max_ratio: The factor by which a level's rate of errors may exceed the rest's.
            by: One dimension or several. The default is all of them.
            metric: The metrics that `max_ratio` is for. The default is the lead one and those that
                it can hide. Naming them also sets aside the saved limits on all other metrics.
            on: `"intervals"`, the default, or `"estimates"` to judge the figures alone.
            condition: Judge the model's results under this condition, in place of the clean ones.
        """
        from gaplens.config import Requirements  # only the gates need pydantic
        from gaplens.gate.policy import chosen_policy

        require_text(model=model, condition=condition)
        limits = {"min": min, "max": max, "max_ratio": max_ratio}
        asked = {"by": by, "metric": metric, "on": on}
        with caller_undisturbed(), open_migrated(self._home) as database:
            policy, notes = chosen_policy(Requirements, self._home, database, limits | asked)
            if not policy.has_any:
                raise InputError(" ".join([_NO_REQUIREMENT, *notes]))
            under = enter_condition(condition, [(database, model)])
            result = judge(database, model, policy)
            result.notes += under.notes + notes
            return assessment_of(result, model, database, under.name)

    def save_slice(self, slice_name: str, name: str) -> dict[str, str]:
        """Saves a slice of the table `slices` as a column. Returns its entry for [groups]."""
        require_text(slice_name=slice_name, name=name)
        return save_slice(self._home, slice_name, name)

    def __repr__(self) -> str:
        return summaries(self._home).short

    def _repr_html_(self) -> str:
        return summary_html(self._home)

    def _names(self) -> list[str]:
        with open_warehouse(self._home) as database:
            return table_names(database)

    def _opened_for(self, query: str) -> Database:
        return open_warehouse(self._home)

    @contextmanager
    def _results(self) -> Iterator[Database]:
        with open_migrated(self._home) as database:
            if lacks(database, Feature.ALL_GROUPS):
                raise InputError("An earlier gaplens made this audit. Run it again to plot it.")
            yield database

    def _notes_on(self, database: Database, query: str) -> list[str]:
        return empty_table_notes(database, query)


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
    weight: str | Literal[False] | None = None,
    cutoff: float | None = None,
    condition: str | Sequence[str] | None = None,
) -> Audit:
    """Audits the models, as `gaplens run` does. What is given is saved in the home's audit.toml,
    beside what earlier calls gave. Paths start from the working directory.

    Args:
        catalog: A path, a URL, a list of them, or a DataFrame with one row per photo.
        models: Sources such as `"siglip2"`, or a name for each with its source or its settings:
            `{"vendor": {"predictions": frame}}`. `None` for a name removes that model. A source
            may be a function from a list of PIL images to their labels or probabilities.
        task: The name of a task. `gaplens run --help` lists them.
        label: The column of labels. For several labels it may be a list of 0/1 columns.
        by: Columns to compare by, or intersections such as `"race+gender"`.
        cluster: The column that ties photos together, such as a person or a home. For pairs, the
            columns of the two people. By default it is a column such as `person_id`, if its values
            repeat. `False` says that the rows are independent.
        weight: The column of sampling weights, for a test set that oversamples some photos. By
            default it is `sample_weight`, if the catalog has that column. `False` ignores it.
        cutoff: For true values that are numbers, also judge the decision whether one is at or over
            this. A model's `threshold` defaults to it.
        condition: Changes to try the photos under, such as `["blur:0.02", "exposure:-4"]`.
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
    groups = [
        "+".join(map(str, name)) if isinstance(name, list | tuple) else name
        for name in _as_list(by)
    ]
    labels = _as_list(from_numpy(label))
    clusters = [] if cluster is False else _as_list(from_numpy(cluster))
    for column, group, tie in zip_longest([None, *labels], groups, clusters):
        require_text(task=task, label=column, cluster=tie, by=group)
    require_text(weight=None if weight is False else weight)
    for each in _as_list(condition):
        require_text(condition=each)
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
            weight=weight,
            cutoff=from_numpy(cutoff),
            conditions=_as_list(condition),
        )
        try:
            audit_as_asked(folder, request, force)
        except InputError as error:
            # The message says to edit audit.toml, but this call's `models` would undo that edit.
            if any(section_of(name) in str(error) for name in changes.get("models", {})):
                raise InputError(f"{error}\n{_SETTINGS_IN_PYTHON}") from error
            raise
    return Audit(folder.root)


def open(home: "Place | None" = None) -> Audit:
    """An audit that has been run. The default home is `$GAPLENS_HOME`, else `./audit`."""
    return Audit(home)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]
