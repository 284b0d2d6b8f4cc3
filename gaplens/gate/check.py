"""The gate's data: a `Check` is one test of the candidate, and a `Decision` holds them all."""

import math
from dataclasses import dataclass, field

from gaplens.gate.pairing import Pairing
from gaplens.warehouse import Database, Record

NO_WORSE, WORSE, CANNOT_TELL = "no worse", "worse", "cannot tell"
SEVERITY = [WORSE, CANNOT_TELL, NO_WORSE, None]  # a row without an interval has no verdict
WORST, MISSING, OVERALL = "(worst)", "(missing)", "overall"
WHOLE_DATASET = "the whole dataset"
# The rate of missing results. An audit in which none is missing has no rows of this metric.
NO_ANSWER = "no_answer"
# The columns of `comparisons` that only the gate reads.
GATE_COLUMNS = ["gate_ci_low", "gate_ci_high", "error_ratio", "ratio_ci_low", "ratio_ci_high"]
# SQL for the rows of `$model`. If it is a recipe, they are stored under the names of its runs.
OF_MODEL = "(model = $model or model in (select run from replicates where model = $model))"

# In each pair, the baseline's comes first and the candidate's second.
Homes = tuple[Database, Database]  # the same connection twice, if both models are in one home
ModelMetrics = tuple[list[Record], list[Record]]  # each model's rows of `model_metrics`


@dataclass
class Check:
    """A test of whether the candidate loses too much in one metric, in the levels of one dimension.

    A level is one group, such as `dark` in the dimension `skin`. The limit is what it may lose.
    """

    before: Record  # the baseline's row of `model_metrics`
    metric: Record  # the candidate's
    topic: str | None  # None for all topics together
    grouping: Record  # the row of `dimensions`
    tolerance: float | None
    max_ratio: float | None  # exactly one of this and `tolerance` is None
    is_named: bool = True  # whether the user asked for this dimension
    # A row of `comparisons` for each level, and last the row that compares the two worst levels.
    rows: list[Record] = field(default_factory=list)
    overall: Record | None = None  # the row of `comparisons` for the whole dataset
    is_identical: bool = False  # whether the two models have exactly the same results
    verdict: str = NO_WORSE
    reason: str = "the two are the same."
    left_out: list[str] = field(default_factory=list)  # the levels that have no interval
    # The rows that are not tested by an interval, and whose observed loss is over the limit.
    untested_losses: list[Record] = field(default_factory=list)
    passing_limit: float | None = None  # after "cannot tell", the smallest limit that would pass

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
        """A loss over the limit, in words, such as `a loss of more than 2 points in accuracy`."""
        metric = self.metric["wording"] + self._of_topic
        if self.max_ratio:
            return f"more than {self.max_ratio:g} times the baseline's errors in {metric}"
        return f"a loss of more than {self.size(self.limit)} in {metric}"

    def size(self, loss: float) -> str:
        """A loss or a tolerance as text, in percentage points if the metric is a percentage."""
        if self.metric["is_percent"]:
            return f"{100 * loss:.3g} {'point' if loss == 0.01 else 'points'}"
        return f"{loss:.3g}"

    @property
    def levels(self) -> list[Record]:
        """The rows of the dimension's own levels, without the row for the worst levels."""
        return [] if self.dimension == OVERALL else self.rows[:-1]

    @property
    def judged(self) -> list[Record]:
        """The rows that the rule `every` tests: those levels that have an interval, and the whole
        dataset."""
        rows = [*self.levels, *filter(None, [self.overall])]
        return [row for row in rows if self.row_verdict(row)]

    @property
    def sure_losses(self) -> list[Record]:
        """The rows whose whole interval is beyond the limit, starting with the largest loss."""
        failing = [row for row in self.judged if self.row_verdict(row) == WORSE]
        return sorted(failing, key=self.by_sure_loss)

    def by_sure_loss(self, row: Record) -> float:
        """A sort key that puts the largest lower bound of a loss first. It is rounded, so that
        floating-point noise does not decide between equal rows."""
        return -round(self.loss(row)[0], 9)

    def loss(self, row: Record) -> tuple[float, float]:
        """The lower and upper confidence bounds of a row's loss, in the same unit as the limit."""
        low, high = self._interval(row)
        if self.max_ratio:
            return low, math.inf if high is None else high
        return (-high, -low) if self.metric["direction"] == "higher" else (low, high)

    def sample_loss(self, row: Record) -> float:
        """The point estimate of a row's loss, in the same unit as the limit."""
        is_higher_better = self.metric["direction"] == "higher"
        old, new = row["baseline"], row["candidate"]
        if not self.max_ratio:
            return round(old - new if is_higher_better else new - old, 12)
        old, new = (round(1 - each if is_higher_better else each, 12) for each in (old, new))
        return new / old if old else math.inf if new else 1.0

    def row_verdict(self, row: Record) -> str | None:
        """The verdict that follows from a row's interval, or None if it has no interval."""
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


@dataclass
class Decision:
    """The gate's result, before it is put into words."""

    rule: str
    checks: list[Check]
    models: tuple[Record, Record]  # the baseline's and the candidate's rows of `models`
    pairing: Pairing | None  # None if both models are in one home
    notes: list[str]

    @property
    def deciding(self) -> Check:
        """The first of the checks that have the worst verdict."""
        return min(self.checks, key=lambda c: SEVERITY.index(c.verdict))


def is_imported(metric: Record) -> bool:
    """Whether a row of `model_metrics` is for a column in the user's file of outcomes."""
    return not (metric["is_built_in"] or metric["own_sql_digest"])


def name_of(row: Record) -> str:
    return WHOLE_DATASET if row["dimension"] == OVERALL else row["label"]


def full_name(row: Record) -> str:
    """A level's name with its dimension, such as `skin = dark`."""
    return WHOLE_DATASET if row["dimension"] == OVERALL else f"{row['dimension']} = {row['label']}"
