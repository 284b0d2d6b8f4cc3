"""The three layouts of a file of outcomes.

- Plain: a row for each image, and a column for each metric.
- Long: a row for each image and label, and a column for each metric.
- Wide: a row for each image, and a column for each label. The settings name its one metric.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gaplens.base.errors import InputError, counted, some
from gaplens.data.checks import MAX_TOPICS
from gaplens.data.columns import Table, plain_name
from gaplens.data.files import as_text
from gaplens.data.names import clean_topic
from gaplens.data.numbers import read_numbers
from gaplens.models.job import Job
from gaplens.models.shared.imported import chosen_ids, open_table
from gaplens.warehouse.dbt_project import read_seed

MAX_METRICS = 50
_IN_PLACE_OF_INFINITY = (
    "Give a finite number, such as the worst value that is possible. A blank would leave out that "
    "case, and could hide a failure."
)
_TRUTHS = {"true": 1.0, "false": 0.0}
# The row numbers that pandas, polars and R's readr save.
_ROW_NUMBERS = re.compile(r"Unnamed: .*|index|level_\d+|__index_level_\d+__|\.\.\.1")
_LABEL_NAMES = ["topic", "label", "class", "organ", "structure", "category"]
_AVERAGES = {"mean", "average", "avg", "overall", "total"}

Key = tuple[str, str | None]  # an image's id, and a label if the file has a value for each
Values = tuple[float | None, ...]  # one for each metric


class OutcomesFile(NamedTuple):
    metrics: list[str]
    values: dict[Key, Values]
    notes: list[str]

    @property
    def has_labels(self) -> bool:
        return any(topic is not None for _, topic in self.values)


def read_file(job: Job) -> OutcomesFile:
    chosen = {role: [column] for role, column in job.model.columns.items() if role != "image_id"}
    table = open_table(job, chosen)
    ids = chosen_ids(job, table)
    topics = _label_of_each_row(job, table, ids)
    named = [role for role in chosen if role != "topic"]
    read = {name: _numbers(table, name, job.files.decimal) for name in named or _claim(table)}
    columns = {name: values for name, values in read.items() if values is not None}
    metrics = [job.model.metric] if job.model.metric and columns else list(columns)
    _check_names(job, table, metrics)

    found = _keyed(job, table, ids, topics, columns)
    averages = _drop_averages(found)
    if len({topic for _, topic in found}) > MAX_TOPICS:
        raise InputError(
            f"{table.sheet.location} has over {MAX_TOPICS:,} labels, which is the limit. Check "
            "that they are labels, and not ids."
        )
    notes = [*table.sheet.notes, *_blank_notes(job, metrics, found)]
    if skipped := [name for name in read if name not in columns]:
        what = "labels" if job.model.metric else "metrics"
        notes.append(
            f"{job.name} has no numbers in {some(map(repr, skipped))}, so they are no {what}."
        )
    if averages:
        notes.append(
            f"{job.name} has {some(map(repr, averages))} among its labels. That is taken for an "
            "average of the others, and left out."
        )
    if not named and "index" in table.unused_columns:
        notes.append(
            f"{job.name} is taken to have row numbers in 'index'. If that is a metric, name it "
            "under `columns`."
        )
    return OutcomesFile(metrics, found, notes)


def _label_of_each_row(job: Job, table: Table, ids: Sequence[str]) -> list[str] | None:
    """The labels of a long file. A column with a usual name makes a file long only if it tells
    apart the rows of one image, since a plain file may repeat each image's true label."""
    if "topic" not in job.model.columns:
        unused = set(map(plain_name, table.unused_columns))
        table.add_roles({"topic": [name for name in _LABEL_NAMES if name in unused]})
        if len(set(zip(ids, table.names("topic"), strict=True))) == len(set(ids)):
            table.positions.pop("topic", None)
            return None
    if job.model.metric:
        raise InputError(
            f"{table.sheet.location} has its labels in the column {table.heading('topic')!r}, so "
            f"each other column is a metric. Remove `metric` under {job.section}. To rename a "
            f'column, set `columns = {{ {job.model.metric} = "its heading" }}` there.'
        )
    topics = list(map(clean_topic, table.names("topic")))
    if "" in topics:
        raise InputError(
            f"{table.sheet.location}, row {table.row_numbers[topics.index('')]}: the "
            f"{table.heading('topic')} is blank. Fill it in, or remove the row."
        )
    return topics


def _claim(table: Table) -> list[str]:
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
            remedy = _IN_PLACE_OF_INFINITY if "inf" in text else "Correct it, or leave it blank."
            raise InputError(
                f"{table.sheet.location}, row {row}: the {name} {text[:40]!r} is not a number. "
                + remedy
            )
    return values


def _check_names(job: Job, table: Table, names: list[str]) -> None:
    location = table.sheet.location
    choose = f'Name the metrics under {job.section}: columns = {{ my_metric = "its column" }}.'
    if not 0 < len(names) <= MAX_METRICS:
        raise InputError(
            f"{location} has {len(names):,} columns of numbers, and needs 1 to {MAX_METRICS}. "
            f'{choose} If each column is a label, name their one metric: metric = "dice".'
        )
    reserved = {row["metric"] for row in read_seed("metrics") if row["is_reserved"] == "true"}
    for name in reserved.intersection(names):
        remedy = f"Give `metric` another name under {job.section}." if job.model.metric else choose
        raise InputError(f"{location}: {name!r} is the name of a built-in metric. {remedy}")


def _keyed(
    job: Job,
    table: Table,
    ids: Sequence[str],
    topics: Sequence[str] | None,
    columns: Mapping[str, list[float | None]],
) -> dict[Key, Values]:
    """Rows that repeat must agree."""
    found: dict[Key, Values] = {}
    headings = list(map(clean_topic, columns))
    for at, values in enumerate(zip(*columns.values(), strict=True)):
        cells: dict[str | None, Values] = {topics[at] if topics else None: values}
        if job.model.metric:
            cells = {topic: (value,) for topic, value in zip(headings, values, strict=True)}
        for topic, each in cells.items():
            if found.setdefault((ids[at], topic), each) != each:
                problem = f"for {topic!r}. Keep one."
                if topic is None:
                    problem = (
                        "Keep one row for each image. If the rows are of different labels, name "
                        f'that column under {job.section}: columns = {{ topic = "yours" }}.'
                    )
                raise InputError(
                    f"{table.sheet.location}, row {table.row_numbers[at]}: {ids[at]!r} already has "
                    f"another value{'.' * (topic is None)} {problem}"
                )
    return found


def _drop_averages(found: dict[Key, Values]) -> list[str]:
    """Removes a label such as "mean" from beside the others, and returns those that it removed."""
    topics = {topic for _, topic in found}
    averages = sorted(_AVERAGES & topics) if topics - _AVERAGES else []
    for key in [key for key in found if key[1] in averages]:
        del found[key]
    return averages


def _blank_notes(job: Job, metrics: list[str], found: Mapping[Key, Values]) -> Iterator[str]:
    has_labels = any(topic is not None for _, topic in found)
    for metric, values in zip(metrics, zip(*found.values(), strict=True), strict=False):
        if not (blanks := values.count(None)):
            continue
        fact = f"has no {metric} for {counted(blanks, 'image')}, which its figures of that metric"
        if has_labels:
            fact = (
                f"has {counted(blanks, 'blank value')} of {metric}. These are taken for labels "
                "that the image does not have, which its figures"
            )
        yield (
            f"{job.name} {fact} leave out. If a blank means that the model failed, enter the worst "
            "value."
        )
