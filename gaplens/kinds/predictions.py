"""One predicted label for each image."""

from collections import Counter

from gaplens.base.errors import InputError, counted, some
from gaplens.kinds.imported import Imported, by_image, open_table
from gaplens.model import Rows
from gaplens.plan import AuditPlan
from gaplens.steps.labels import label_finder
from gaplens.steps.results import PREDICTIONS

_NAMES = ["prediction", "predicted", "predicted_label", "pred", "y_pred"]


class Predictions(Imported):
    predictions: str

    yields = PREDICTIONS

    def read(self, audit: AuditPlan, name: str) -> Rows:
        table = open_table(audit, name, {"prediction": _NAMES})
        topics = {topic for entry in audit.catalog.entries for topic in entry.topics}
        labels = map(label_finder(topics), table.column("prediction"))
        # A blank is a wrong answer, not a missing row: to leave it out hides whom a model skips.
        found = by_image(audit, name, table, [label or None for label in labels])
        strange = Counter(label for label in found.values() if label and label not in topics)
        examples = some(f"{label!r} ({count:,})" for label, count in strange.most_common())
        if topics.isdisjoint(found.values()):
            raise InputError(
                f"No prediction in {table.sheet.location} is one of the catalog's labels.\n"
                f"  Its predictions: {examples or 'all blank'}\n"
                f"  The labels:      {some(map(repr, sorted(topics)))}\n"
                f'Reword them, or set `columns = {{ prediction = "yours" }}` under '
                f"[models.{name}]."
            )
        note = (
            f"{name} has {counted(strange.total(), 'prediction')} that no image has as its "
            f"label: {examples}. They count as wrong, so check that they are not labels in other "
            "words."
        )
        rows = [{"image_id": image_id, "predicted": label} for image_id, label in found.items()]
        return rows, [note] * bool(strange)
