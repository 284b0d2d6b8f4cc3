"""One question of the gate, and how a row of `comparisons` answers it."""

import math
from dataclasses import dataclass, field

from gaplens.warehouse import Record

NO_WORSE, WORSE, CANNOT_TELL = "no worse", "worse", "cannot tell"
WORST, MISSING, OVERALL = "(worst)", "(missing)", "overall"
WHOLE_DATASET = "the whole dataset"


@dataclass
class Check:
    """One metric, of one topic or of all, in the levels of one dimension."""

    before: Record  # the baseline's row of `model_metrics`
    metric: Record  # the candidate's
    topic: str | None
    grouping: Record  # of `dimensions`
    tolerance: float | None
    max_ratio: float | None  # exactly one of the two is given
    rows: list[Record] = field(default_factory=list)  # of `comparisons`; the worst comes last
    overall: Record | None = None  # the same for the whole dataset
    verdict: str = NO_WORSE
    reason: str = "the two are the same."

    @property
    def dimension(self) -> str:
        return self.grouping["dimension"]

    @property
    def is_by_label(self) -> bool:
        return self.metric["unit"] == "label"

    @property
    def title(self) -> str:
        is_of_labels = self.is_by_label or self.metric["positive"]
        name = self.metric["wording" if is_of_labels else "metric"]
        return f"{name}{self._of_topic} by {self.dimension}"

    @property
    def limit(self) -> float:
        return self.max_ratio or self.tolerance or 0.0

    @property
    def too_much(self) -> str:
        """The limit in words, as a noun."""
        metric = self.metric["wording"] + self._of_topic
        if self.max_ratio:
            return f"more than {self.max_ratio:g} times the baseline's errors in {metric}"
        size = f"{self.limit:g}"
        if self.metric["is_percent"]:
            size = f"{100 * self.limit:g} point{'s' * (self.limit != 0.01)}"
        return f"a loss of more than {size} in {metric}"

    @property
    def judged(self) -> list[Record]:
        """What the rule `every` reads: the solid levels, and the whole dataset."""
        levels = [] if self.dimension == OVERALL else self.rows[:-1]
        rows = [*levels, *filter(None, [self.overall])]
        return [row for row in rows if self.row_verdict(row)]

    @property
    def sure_losses(self) -> list[Record]:
        """The rows that surely lose more than the limit, the largest sure loss first."""
        failing = [row for row in self.judged if self.row_verdict(row) == WORSE]
        return sorted(failing, key=self.by_sure_loss)

    def by_sure_loss(self, row: Record) -> float:
        """A key to sort by. Rounded, so that the order in which sums were added breaks no tie."""
        return -round(self.loss(row)[0], 9)

    def loss(self, row: Record) -> tuple[float, float]:
        """The least and the most that its interval allows, in the limit's unit."""
        low, high = self._interval(row)
        if self.max_ratio:
            return low, math.inf if high is None else high
        return (-high, -low) if self.metric["direction"] == "higher" else (low, high)

    def row_verdict(self, row: Record) -> str | None:
        """None without an interval, and for `(missing)`, which is no group of anyone's."""
        if row["level"] == MISSING or self._interval(row)[0] is None:
            return None
        least, most = self.loss(row)
        return NO_WORSE if most <= self.limit else WORSE if least > self.limit else CANNOT_TELL

    def _interval(self, row: Record) -> tuple[float, float]:
        prefix = "ratio_" if self.max_ratio else "" if row["level"] == WORST else "gate_"
        return row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]

    @property
    def _of_topic(self) -> str:
        return "" if self.topic is None else f" on {self.topic!r}"


def name_of(row: Record) -> str:
    return WHOLE_DATASET if row["dimension"] == OVERALL else row["label"]
