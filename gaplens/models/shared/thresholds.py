"""Each model's `threshold`, as rows for dbt. SQL turns a target rate into a score."""

from typing import Any

import pyarrow as pa

from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.data.label_finder import label_finder
from gaplens.data.numbers import read_numbers
from gaplens.models.model import Thresholded
from gaplens.steps.plan import AuditPlan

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


def threshold_table(audit: AuditPlan, topics: list[str]) -> pa.Table:
    rows: list[dict[str, Any]] = []
    for name, model in audit.models(Thresholded).items():
        given: dict[str, dict[str, Any]] = {}
        match model.threshold:
            case str(file):
                given = {t: {"threshold": n} for t, n in _read(audit, file, topics).items()}
            case dict(rates):
                [(metric, target)] = rates.items()
                given = {topic: {"target_metric": metric, "target": target} for topic in topics}
            case int() | float():
                score = -model.threshold if model.is_distance else model.threshold
                given = {topic: {"threshold": score} for topic in topics}
        own = {"model": name, "is_distance": model.is_distance}
        rows += [{**own, "topic": topic, **each} for topic, each in given.items()]
    return pa.Table.from_pylist(rows, _SCHEMA)


def _read(audit: AuditPlan, file: str, topics: list[str]) -> dict[str, float]:
    """The numbers' column may have any name where it is the only other one."""
    dataset = audit.settings.dataset
    table = Table(audit.locate(file), dataset.encoding, _NAMES)
    if "threshold" not in table.positions and len(table.unused_columns) == 1:
        table.add_roles({"threshold": table.unused_columns})
    table.require(_NAMES)
    location, found = table.sheet.location, dict[str, float]()
    labels = map(label_finder(topics), table.column("label"))
    numbers = read_numbers(table, "threshold", dataset.decimal)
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
