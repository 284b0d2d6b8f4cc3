"""Predictions that are numbers on a scale, such as ages, and not labels."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from embeddings.models.function import Predict
from embeddings.models.outputs import Output, ShapeError, per_photo, plain
from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.numbers import read_measurements
from gaplens.data.numerals import number_of
from gaplens.models.job import Job
from gaplens.models.outputs import Numbers
from gaplens.models.shared.imported import by_image, open_table


def read_predicted_numbers(job: Job, names: Sequence[str]) -> Numbers:
    """Reads the model's file. `names` are the usual headings of its column of predictions."""
    table = open_table(job, {"prediction": names}, prepare=lambda each: _find_column(job, each))
    numbers = read_measurements(table, "prediction", job.files.decimal)
    return Numbers(by_image(job, table, numbers), notes=table.sheet.notes)


def _find_column(job: Job, table: Table) -> None:
    """A file with only an id and one other column needs no particular heading."""
    is_open = "prediction" not in table.positions and "prediction" not in job.model.columns
    if is_open and len(table.unused_columns) == 1:
        table.add_roles({"prediction": table.unused_columns})


def with_numbers_as_text(predict: Predict) -> Predict:
    """The cache then holds integers, floats and missing answers in one form, as labels."""
    return lambda images: [_as_text(item) for item in per_photo(predict(images), len(images))]


def _as_text(item: Any) -> str:
    try:
        number = np.asarray(plain(item), np.float64).item()  # None becomes NaN
    except (TypeError, ValueError):
        raise ShapeError(f"{reprlib.repr(item)} for a photo, and not one number") from None
    return repr(number) if math.isfinite(number) else ""


def returned_numbers(job: Job, outputs: Mapping[str, Output]) -> Numbers:
    """The outputs of a function from `with_numbers_as_text`, by image id."""
    found: dict[str, float | None] = {}
    for image_id, text in outputs.items():
        if not isinstance(text, str) or (text and number_of(text) is None):
            raise InputError(
                f"The cached results of {job.name} are not numbers, because they come from "
                f"another task. Give it a new `revision` under {job.section}."
            )
        found[image_id] = float(text) if text else None
    return Numbers(found)
