"""One score for each image."""

from gaplens.base.errors import InputError
from gaplens.data.numbers import read_numbers
from gaplens.models.model import Rows
from gaplens.models.shared.imported import Imported, by_image, open_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import SCORES


class Scores(Imported):
    scores: str

    yields = SCORES

    def read(self, audit: AuditPlan, name: str) -> Rows:
        table = open_table(audit, name, {"score": ["score", "CLIP score"]})
        scores = read_numbers(table, "score", audit.settings.dataset.decimal)
        for row, score in zip(table.row_numbers, scores, strict=True):
            if score is None:
                raise InputError(
                    f"{table.sheet.location}, row {row}: the score is not a number. Correct it, "
                    "or remove the row."
                )
        found = by_image(audit, name, table, scores)
        rows = [{"image_id": image_id, "score": score} for image_id, score in found.items()]
        return rows, table.sheet.notes
