"""Each model's `threshold`, as rows for dbt. SQL turns a target rate into a score."""

from collections.abc import Iterable
from typing import Any, ClassVar

import pyarrow as pa
from pydantic import field_validator

from gaplens.base.errors import InputError, some
from gaplens.config.base import require_known
from gaplens.data.names import label_finder
from gaplens.data.numbers import read_numbers
from gaplens.models.job import Job
from gaplens.models.model import Model

_NAMES = {"label": ["label", "topic", "class"], "threshold": ["threshold"]}
_SCHEMA = pa.schema(
    {
        "model": pa.string(),
        "topic": pa.string(),
        "threshold": pa.float64(),
        "target_metric": pa.string(),
        "target": pa.float64(),
        "is_distance": pa.bool_(),
    }
)


class Thresholded(Model):
    """A model that scores every topic, so that a threshold can turn a score into yes or no."""

    # A score; a file with one for each topic; or a rate to reach, as {false_positive_rate = 0.05}.
    threshold: float | str | dict[str, float] | None = None

    target_rates: ClassVar[tuple[str, ...]] = ("false_positive_rate", "true_positive_rate")
    is_distance: ClassVar[bool] = False  # if so, its scores are the user's numbers, negated

    @field_validator("threshold")
    @classmethod
    def _one_target(cls, threshold: Any) -> Any:
        if isinstance(threshold, dict):
            require_known(threshold, cls.target_rates)
            if len(threshold) != 1 or not 0 <= min(threshold.values()) <= 1:
                raise ValueError(
                    f"give one rate from 0 to 1, such as {{ {cls.target_rates[0]} = 0.05 }}"
                )
        return threshold

    @property
    def side_files(self) -> list[str]:
        own = [self.threshold] if isinstance(self.threshold, str) else []
        return [*super().side_files, *own]


def threshold_table(jobs: Iterable[Job]) -> pa.Table:
    rows = [
        row for job in jobs if isinstance(job.model, Thresholded) for row in threshold_rows(job)
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def threshold_rows(job: Job[Thresholded]) -> list[dict[str, Any]]:
    """One row for each topic, or none if the model has no `threshold` and the dataset no
    `cutoff`, which is the default."""
    model, topics = job.model, job.scope.topics
    threshold = job.scope.dataset.cutoff if model.threshold is None else model.threshold
    given: dict[str, dict[str, Any]] = {}
    match threshold:
        case str(file):
            given = {t: {"threshold": n} for t, n in _read(job, file, topics).items()}
        case dict(rates):
            [(metric, target)] = rates.items()
            given = {topic: {"target_metric": metric, "target": target} for topic in topics}
        case int() | float():
            score = -threshold if model.is_distance else threshold
            given = {topic: {"threshold": score} for topic in topics}
    own = {"model": job.name, "is_distance": model.is_distance}
    return [{**own, "topic": topic, **each} for topic, each in given.items()]


def require_probability_threshold(job: Job[Thresholded]) -> None:
    """For a model whose scores lie from 0 to 1. With a threshold such as 80, every group would
    have the same rates, which would hide any gap."""
    fixed = [row["threshold"] for row in threshold_rows(job) if "threshold" in row]
    if fixed and not any(0 <= threshold <= 1 for threshold in fixed):
        raise InputError(
            f"{job.section} threshold: {fixed[0]:g} is not on the scale of the model's scores, "
            "which lie from 0 to 1. Give it on that scale, such as 0.8 for 80%."
        )


def _read(job: Job, file: str, topics: list[str]) -> dict[str, float]:
    """Reads a file of thresholds. If it has only two columns, the second may have any heading."""
    table = job.files.table(file, _NAMES)
    if "threshold" not in table.positions and len(table.unused_columns) == 1:
        table.add_roles({"threshold": table.unused_columns})
    table.require(_NAMES)
    location, found = table.sheet.location, dict[str, float]()
    labels = map(label_finder(topics), table.column("label"))
    numbers = read_numbers(table, "threshold", job.files.decimal, percents=True)
    for row, label, number in zip(table.row_numbers, labels, numbers, strict=True):
        if number is None:
            raise InputError(f"{location}, row {row}: the threshold is not a number. Correct it.")
        if found.setdefault(label, number) != number:
            raise InputError(
                f"{location}, row {row}: {label!r} already has another threshold. Keep one row "
                "for each label."
            )
    if missing := [topic for topic in topics if topic not in found]:
        raise InputError(
            f"{location} has no threshold for {some(map(repr, missing))}. Add a row for each "
            "label, or give one number as `threshold`."
        )
    return {topic: found[topic] for topic in topics}
