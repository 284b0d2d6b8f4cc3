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
    is_named: bool = True  # False where the dimension is checked by default
    rows: list[Record] = field(default_factory=list)  # of `comparisons`; the worst comes last
    overall: Record | None = None  # the same for the whole dataset
    is_identical: bool = False  # the two models have the very same results in this metric
    verdict: str = NO_WORSE
    reason: str = "the two are the same."
    left_out: list[str] = field(default_factory=list)  # the levels that have no interval
    untested_losses: list[Record] = field(default_factory=list)  # rows that lose in the sample
    passing_limit: float | None = None  # the smallest that would pass, where it cannot tell

    @property
    def dimension(self) -> str:
        return self.grouping["dimension"]

    @property
    def is_by_label(self) -> bool:
        return self.metric["unit"] == "label"

    @property
    def metric_title(self) -> str:
        is_of_labels = self.is_by_label or self.metric["positive"]
        return f"{self.metric['wording' if is_of_labels else 'metric']}{self._of_topic}"

    @property
    def title(self) -> str:
        return f"{self.metric_title} by {self.dimension}"

    @property
    def limit(self) -> float:
        return self.max_ratio or self.tolerance or 0.0

    @property
    def too_much(self) -> str:
        """The limit in words, as a noun."""
        metric = self.metric["wording"] + self._of_topic
        if self.max_ratio:
            return f"more than {self.max_ratio:g} times the baseline's errors in {metric}"
        return f"a loss of more than {self.size(self.limit)} in {metric}"

    def size(self, loss: float) -> str:
        """A loss or a tolerance in the report's unit."""
        if self.metric["is_percent"]:
            return f"{100 * loss:.3g} point{'s' * (loss != 0.01)}"
        return f"{loss:.3g}"

    @property
    def levels(self) -> list[Record]:
        return [] if self.dimension == OVERALL else self.rows[:-1]

    @property
    def judged(self) -> list[Record]:
        """What the rule `every` reads: each level that has an interval, and the whole dataset."""
        rows = [*self.levels, *filter(None, [self.overall])]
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

    def sample_loss(self, row: Record) -> float:
        """What the sample itself shows, in the limit's unit."""
        is_higher_better = self.metric["direction"] == "higher"
        old, new = row["baseline"], row["candidate"]
        if not self.max_ratio:
            return round(old - new if is_higher_better else new - old, 12)
        old, new = (round(1 - each if is_higher_better else each, 12) for each in (old, new))
        return new / old if old else math.inf if new else 1.0

    def row_verdict(self, row: Record) -> str | None:
        """None without an interval."""
        if self._interval(row)[0] is None:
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


def full_name(row: Record) -> str:
    """With its dimension, for where several are checked."""
    return WHOLE_DATASET if row["dimension"] == OVERALL else f"{row['dimension']} = {row['label']}"
