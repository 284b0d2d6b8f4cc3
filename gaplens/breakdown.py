"""`gaplens.by_group`: an audit of arrays, in memory, for notebooks and training loops."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from difflib import get_close_matches
from functools import cached_property
from typing import Any, cast

import pandas as pd
import pyarrow as pa

from gaplens.base.errors import InputError
from gaplens.base.values import from_numpy, require_text
from gaplens.paper.report import study
from gaplens.report.findings import QUESTIONS, main_findings
from gaplens.report.findings.facts import Finding
from gaplens.report.text_tables import Part
from gaplens.running import summary
from gaplens.running.from_arrays import sources_from
from gaplens.tables import Tables
from gaplens.warehouse import Database
from gaplens.warehouse.compiled import relations
from gaplens.warehouse.in_memory import InMemory

_FINDINGS = "findings"


class Breakdown(Tables):
    """The result of `by_group`. It has an audit's tables, and computes each when it is first
    used."""

    def __init__(self, sources: Mapping[str, pa.Table], models: list[str]) -> None:
        self._warehouse, self._models = InMemory(sources), models
        self._warehouse.build("estimates", "contrasts")

    @property
    def answer(self) -> str:
        """Whom each model fails, in the sentences of an audit's answer."""
        return "\n\n".join(summary.answers(self._database, self._brief_findings))

    def table(self, name: str) -> pd.DataFrame:
        """A whole table, such as `estimates` or `contrasts`, with the models in their order."""
        if name == _FINDINGS:
            columns = list(relations()[f"published.{name}"].columns)
            return pd.DataFrame(self._findings(is_brief=False))[columns]
        rows = super().table(name)
        if "model" not in rows or "rank" in rows or self._models == sorted(self._models):
            return rows
        places = {model: at for at, model in enumerate(self._models)}
        keys = [column for column in ("baseline_model", "model") if column in rows]
        return rows.sort_values(keys, key=lambda c: c.map(places), kind="stable", ignore_index=True)

    def __repr__(self) -> str:
        return summary.as_text(self._parts).lstrip()

    def _repr_html_(self) -> str:
        return summary.for_notebook(summary.as_html(self._parts))

    def _findings(self, is_brief: bool) -> list[Finding]:
        """As in an audit, but each section has the models in their order, not by rank."""
        sections, models = [*QUESTIONS], [None, *self._models]
        found = main_findings(self._database, study, is_brief)
        found.sort(key=lambda each: (sections.index(each.section), models.index(each.model)))
        return [each._replace(position=at) for at, each in enumerate(found, 1)]

    @cached_property
    def _brief_findings(self) -> list[Finding]:
        return self._findings(is_brief=True)

    @cached_property
    def _parts(self) -> list[Part]:
        return summary.in_brief(self._database, self._brief_findings, self._models)

    @property
    def _database(self) -> Database:
        """The findings and plots only run queries, which `InMemory` takes as a connection does."""
        return cast(Database, self._warehouse)

    def _names(self) -> list[str]:
        return [_FINDINGS, *(name for name, each in relations().items() if each.is_published)]

    def _opened_for(self, query: str) -> AbstractContextManager[Database]:
        return self._warehouse.reader(query)

    def _results(self) -> AbstractContextManager[Database]:
        return nullcontext(self._database)


def by_group(
    truth: Any,
    prediction: Any,
    by: Any,
    *,
    cluster: Any = None,
    weight: Any = None,
    task: str | None = None,
    positive: Any = None,
    cutoff: float | None = None,
    kind: str | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    **options: Any,
) -> Breakdown:
    """Each group's figures with their intervals, and whom the model fails, as an audit gives them.
    It reads no photos and writes no home.

    The data may be lists, NumPy arrays, torch tensors, or Series and DataFrames of pandas or
    polars, each with one row for each image. Rows are matched by position.

    Args:
        truth: The labels, numbers or reference answers. `None` says that `prediction` holds your
            own metrics, such as a loss.
        prediction: Predicted labels, numbers or answers; the probability of the positive label; or
            a column of probabilities for each label. A dict of these has several models, and keeps
            its order.
        by: The groups: one column, or a DataFrame or dict with a column for each dimension.
        cluster: What ties images together, such as a person's id. For pairs, two columns.
        weight: Sampling weights.
        task: The name of a task. `gaplens run --help` lists them.
        positive: The label that counts as a yes, which adds its error rates.
        cutoff: For true values that are numbers, adds the error rates of the decision whether one
            is at or over this.
        kind: What `prediction` holds, if that is not clear from it, such as `"distances"`.
        settings: Anything else of audit.toml, such as `{"groups": {"age": {"bins": 4}}}`.
        options: Settings for every model, such as `threshold=0.3` or `lower_is_better=["loss"]`.

    Raises:
        InputError: For anything that the caller can correct.
    """
    require_text(task=task, kind=kind)
    for name in options:
        if meant := get_close_matches(name, ["cluster", "weight", "positive"], cutoff=0.63):
            raise InputError(f"`by_group` has no argument `{name}`. Did you mean `{meant[0]}`?")
    given = prediction if isinstance(prediction, Mapping) else {"model": prediction}
    models = {str(name).strip(): values for name, values in given.items()}
    if len(models) < len(given) or "" in models:
        raise InputError("Each model in `prediction` needs a name of its own.")
    if by is None or not models or any(values is None for values in models.values()):
        raise InputError("`by_group` needs a `prediction` and a `by`, with a row for each image.")
    stated = {"task": task, "positive": from_numpy(positive), "cutoff": from_numpy(cutoff)}
    dataset = {name: value for name, value in stated.items() if value is not None}
    columns = {"truth": truth, "by": by, "cluster": cluster, "weight": weight}
    sources = sources_from(columns, models, kind, options, dataset, settings or {})
    return Breakdown(sources, list(models))
