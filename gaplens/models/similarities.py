"""A similarity for each pair of photos. The larger it is, the more alike they are."""

from typing import Any, ClassVar

from gaplens.data.columns import ID_NAMES, PAIR_ID_NAMES
from gaplens.models.job import Job
from gaplens.models.outputs import PairScores
from gaplens.models.shared.imported import Imported, by_image, chosen_ids, numbers_of, open_table
from gaplens.models.shared.thresholds import Thresholded


class PairScorer(Imported, Thresholded):
    threshold: float | dict[str, float] = {"false_match_rate": 0.001}

    column: ClassVar[str]  # the usual heading of its numbers
    gives = (PairScores,)
    target_rates = ("false_match_rate", "false_non_match_rate")

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def read(self, job: Job) -> PairScores:
        roles = {"image_id": [*PAIR_ID_NAMES, *ID_NAMES], self.column: [self.column, "score"]}
        table = open_table(job, roles)
        chosen_ids(job, table)  # drops the rows that `where` removed, which need no number
        numbers = by_image(job, table, numbers_of(job, table, self.column))
        sign = -1 if self.is_distance else 1
        return PairScores({pair: sign * n for pair, n in numbers.items()}, notes=table.sheet.notes)


class Similarities(PairScorer):
    similarities: str

    column = "similarity"
