"""The user's own metrics: a column of numbers for each. A direction belongs to the metric, so
what one model's settings state holds for every model."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gaplens.base.directions import SETTINGS, flag, standard_direction
from gaplens.base.errors import InputError, counted, section_of, some, suggest
from gaplens.base.values import has_names
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.numbers import read_numbers
from gaplens.models.job import Job
from gaplens.models.model import Model
from gaplens.models.outputs import MetricValues
from gaplens.models.shared.imported import Imported, by_image, open_table
from gaplens.warehouse.dbt_project import read_seed

if TYPE_CHECKING:
    import pandas as pd

MAX_METRICS = 50
_TRUTHS = {"true": 1.0, "false": 0.0}
# The row numbers that pandas, polars and R's readr save.
_ROW_NUMBERS = re.compile(r"Unnamed: .*|index|level_\d+|__index_level_\d+__|\.\.\.1")


class _File(NamedTuple):
    metrics: list[str]
    values: dict[str, tuple[float | None, ...]]  # by image, with one for each metric
    notes: list[str]


class Outcomes(Imported):
    outcomes: str
    lower_is_better: list[str] = []
    higher_is_better: list[str] = []
    nearest_zero: list[str] = []

    column = "outcome"
    gives = (MetricValues,)
    needs_labels = False  # the user has compared the outputs with the truth already

    @classmethod
    def as_file(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> "pd.DataFrame":
        """Each column is a metric, and keeps its name if it has one."""
        return values if has_names(values) else super().as_file(values, truth)

    def read(self, job: Job) -> MetricValues:
        files, ways = job.run.once("outcomes", lambda: _read_files(job.peers))
        metrics, found, notes = files[job.name]
        rows = [
            {
                "image_id": image_id,
                "metric": metric,
                "value": value,
                "direction": ways[metric],
                "position": position,
            }
            for image_id, values in found.items()
            for position, (metric, value) in enumerate(zip(metrics, values, strict=True), 1)
        ]
        return MetricValues(rows, notes=notes)

    def read_file(self, job: Job) -> _File:
        chosen = {role: [column] for role, column in self.columns.items() if role != "image_id"}
        table = open_table(job, chosen)
        columns, skipped = {}, []
        for metric in chosen or _claim_columns(table):
            values = _numbers(table, metric, job.files.decimal)
            if values is None:
                skipped.append(metric)
            else:
                columns[metric] = values
        _check_names(job, table, list(columns))
        found = by_image(job, table, list(zip(*columns.values(), strict=True)))
        notes = [
            f"{job.name} has no {metric} for {counted(values.count(None), 'image')}, which its "
            "figures of that metric leave out. If a blank means that the model failed, enter the "
            "worst value."
            for metric, values in zip(columns, zip(*found.values(), strict=True), strict=False)
            if None in values
        ]
        if skipped:
            notes.append(
                f"{job.name} has no numbers in {some(map(repr, skipped))}, so they are no metrics."
            )
        if not chosen and "index" in table.unused_columns:
            notes.append(
                f"{job.name} is taken to have row numbers in 'index'. If that is a metric, name it "
                "under `columns`."
            )
        return _File(list(columns), found, table.sheet.notes + notes)


def _read_files(jobs: Sequence[Job[Outcomes]]) -> tuple[dict[str, _File], dict[str, str]]:
    """Every outcomes model's file, and each metric's direction, which depends on all of them."""
    models = {job.name: job.model for job in jobs}
    files = {job.name: job.model.read_file(job) for job in jobs}
    has_negatives: dict[str, bool] = {}
    for file in files.values():
        for at, metric in enumerate(file.metrics):
            is_signed = any((values[at] or 0) < 0 for values in file.values.values())
            has_negatives[metric] = has_negatives.get(metric, False) or is_signed
    return files, directions(models, has_negatives)


def _claim_columns(table: Table) -> list[str]:
    """Makes each unused column a role under its own name, except for row numbers."""
    names = [name for name in table.unused_columns if not _ROW_NUMBERS.fullmatch(name)]
    for name in names:
        if names.count(name) > 1 or name in table.positions:
            raise InputError(f"{table.sheet.location} has two {name!r} columns. Rename one.")
        table.positions[name] = table.sheet.header.index(name)
    return names


def _numbers(table: Table, name: str, decimal: str | None) -> list[float | None] | None:
    """The column's values, with None for a blank. Returns None if it holds no number at all."""
    texts = [as_text(cell).lower() for cell in table.values(name)]
    numbers = read_numbers(table, name, decimal, percents=True)
    values = [_TRUTHS.get(text, number) for text, number in zip(texts, numbers, strict=True)]
    if values.count(None) == len(values):
        return None
    for row, text, value in zip(table.row_numbers, texts, values, strict=True):
        if value is None and text not in ("", "na"):
            raise InputError(
                f"{table.sheet.location}, row {row}: the {name} {text[:40]!r} is not a number. "
                "Correct it, or leave it blank."
            )
    return values


def _check_names(job: Job, table: Table, names: list[str]) -> None:
    location = table.sheet.location
    choose = f'Name the metrics under {job.section}: columns = {{ my_metric = "its column" }}.'
    if not 0 < len(names) <= MAX_METRICS:
        raise InputError(
            f"{location} has {len(names):,} columns of numbers, and needs 1 to {MAX_METRICS}. "
            + choose
        )
    reserved = {row["metric"] for row in read_seed("metrics") if row["is_reserved"] == "true"}
    for name in reserved.intersection(names):
        raise InputError(f"{location}: {name!r} is the name of a built-in metric. {choose}")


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
