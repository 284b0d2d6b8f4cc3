"""One score for each image."""

import pyarrow as pa

from gaplens.base.errors import InputError
from gaplens.catalog.numbers import read_numbers
from gaplens.plan import AuditPlan
from gaplens.steps.imports.files import Rows, by_image, open_table

DESCRIPTION = "The scores of models that were given as one score per image."
SCHEMA = pa.schema({"image_id": pa.string(), "score": pa.float64()})


def read(audit: AuditPlan, model: str) -> Rows:
    table = open_table(audit, model, {"score": ["score", "CLIP score"]})
    scores = read_numbers(table, "score", audit.settings.dataset.decimal)
    for row, score in zip(table.row_numbers, scores, strict=True):
        if score is None:
            raise InputError(
                f"{table.sheet.location}, row {row}: the score is not a number. Correct it, or "
                "remove the row."
            )
    found = by_image(audit, model, table, scores)
    return [{"image_id": image_id, "score": score} for image_id, score in found.items()], []
