"""What distances and similarities share: one number for each pair, cut at one threshold."""

from statistics import median
from typing import Any, ClassVar

from gaplens.base.errors import InputError
from gaplens.data.columns import ID_NAMES, PAIR_ID_NAMES
from gaplens.data.numbers import read_numbers
from gaplens.models.model import Rows, Thresholded
from gaplens.models.shared.imported import Imported, by_image, chosen_ids, open_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import PROBABILITIES
from gaplens.tasks.verification.pairs import SAME


class Matcher(Imported, Thresholded):
    threshold: float | dict[str, float] = {"false_match_rate": 0.001}

    column: ClassVar[str]
    yields = PROBABILITIES
    judges_pairs = True
    target_rates = ("false_match_rate", "false_non_match_rate")

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def read(self, audit: AuditPlan, name: str) -> Rows:
        roles = {"image_id": [*PAIR_ID_NAMES, *ID_NAMES], self.column: [self.column, "score"]}
        table = open_table(audit, name, roles)
        chosen_ids(audit, name, table)
        numbers = read_numbers(table, self.column, audit.settings.dataset.decimal)
        for row, number in zip(table.row_numbers, numbers, strict=True):
            if number is None:
                raise InputError(
                    f"{table.sheet.location}, row {row}: the {self.column} is not a number. "
                    "Correct it, or remove the row."
                )
        sign = -1 if self.is_distance else 1
        scores = {pair: sign * n for pair, n in by_image(audit, name, table, numbers).items()}
        rows = [
            {"image_id": pair, "topic": SAME, "score": score, "is_probability": False}
            for pair, score in scores.items()
        ]
        return rows, table.sheet.notes + _reversed_note(audit, name, scores)


def _reversed_note(audit: AuditPlan, name: str, scores: dict[str, float]) -> list[str]:
    scored = [entry for entry in audit.catalog.usable if entry.image_id in scores]
    same = [scores[entry.image_id] for entry in scored if entry.topics]
    different = [scores[entry.image_id] for entry in scored if not entry.topics]
    note = (
        f"{name} finds two people more alike than one person. Check that `distances` and "
        "`similarities` are not swapped, and that the label is 1 for one person."
    )
    return [note] * bool(same and different and median(same) < median(different))
