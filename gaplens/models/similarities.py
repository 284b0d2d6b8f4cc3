"""A similarity for each pair of photos. The larger it is, the more alike they are."""

from typing import Any, ClassVar

from gaplens.base.errors import InputError
from gaplens.data.columns import ID_NAMES, PAIR_ID_NAMES, Table, plain_name
from gaplens.data.files import expand
from gaplens.data.pairs import add_pair_ids
from gaplens.models.job import Job
from gaplens.models.outputs import PairScores
from gaplens.models.shared.imported import Imported, by_image, chosen_ids, numbers_of, open_table
from gaplens.models.shared.thresholds import Thresholded


class PairScorer(Imported, Thresholded):
    threshold: float | dict[str, float] = {"false_match_rate": 0.001}

    opposite: ClassVar[tuple[str, str]]  # the other kind of model, and its usual heading
    gives = (PairScores,)
    target_rates = ("false_match_rate", "false_non_match_rate")

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def read(self, job: Job) -> PairScores:
        roles = {"image_id": [*PAIR_ID_NAMES, *ID_NAMES], self.column: [self.column, "score"]}
        table = open_table(job, roles, prepare=lambda table: self._prepare(job, table))
        chosen_ids(job, table)  # drops the rows that `where` removed, which need no number
        numbers = by_image(job, table, numbers_of(job, table, self.column))
        sign = -1 if self.is_distance else 1
        return PairScores({pair: sign * n for pair, n in numbers.items()}, notes=table.sheet.notes)

    def _prepare(self, job: Job, table: Table) -> None:
        """Refuses a file of the opposite kind, and finds ids for pairs that have none."""
        sheet, (kind, column) = table.sheet, self.opposite
        is_opposite = {kind, column}.intersection(map(plain_name, sheet.header))
        if is_opposite and self.column not in {*table.positions, *self.columns}:
            raise InputError(
                f"{sheet.location} has a {column} for each pair, not a {self.column}. Give it as "
                f"`{kind}` under {job.section}, or with --model {kind}:FILE."
            )
        if "image_id" not in self.columns:
            catalogs = (expand(job.files.locate(path)) for path in job.scope.dataset.catalog)
            add_pair_ids(table, may_count_rows=any(sheet.location in each for each in catalogs))


class Similarities(PairScorer):
    similarities: str

    column = "similarity"
    opposite = ("distances", "distance")
