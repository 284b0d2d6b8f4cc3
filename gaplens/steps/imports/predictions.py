"""One predicted label for each image."""

from collections import Counter

import pyarrow as pa

from gaplens.base.errors import InputError, some
from gaplens.plan import AuditPlan
from gaplens.report.phrases import counted
from gaplens.steps.imports.files import Rows, by_image, open_table
from gaplens.steps.labels import label_finder

DESCRIPTION = "The labels of models that were given as one prediction per image."
SCHEMA = pa.schema({"image_id": pa.string(), "predicted": pa.string()})
_NAMES = ["prediction", "predicted", "predicted_label", "pred", "y_pred"]


def read(audit: AuditPlan, model: str) -> Rows:
    table = open_table(audit, model, {"prediction": _NAMES})
    topics = {topic for entry in audit.catalog.entries for topic in entry.topics}
    labels = map(label_finder(topics), table.column("prediction"))
    # A blank is a wrong answer, not a missing row: leaving it out would hide whom a model skips.
    found = by_image(audit, model, table, [label or None for label in labels])
    strange = Counter(label for label in found.values() if label and label not in topics)
    examples = some(f"{label!r} ({count:,})" for label, count in strange.most_common())
    if topics.isdisjoint(found.values()):
        raise InputError(
            f"No prediction in {table.sheet.location} is one of the catalog's labels.\n"
            f"  Its predictions: {examples or 'all blank'}\n"
            f"  The labels:      {some(map(repr, sorted(topics)))}\n"
            f'Reword them, or set `columns = {{ prediction = "yours" }}` under [models.{model}].'
        )
    note = (
        f"{model} has {counted(strange.total(), 'prediction')} that no image has as its label: "
        f"{examples}. They count as wrong, so check that they are not labels in other words."
    )
    rows = [{"image_id": image_id, "predicted": label} for image_id, label in found.items()]
    return rows, [note] * bool(strange)
