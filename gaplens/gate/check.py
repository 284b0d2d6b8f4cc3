"""The data of `compare`: a `Check` is one test of the candidate, and a `Decision` holds them
all."""

import math
from dataclasses import dataclass

from gaplens.gate.base import WORST, BaseCheck, critical, deciding, growth_to_reach
from gaplens.gate.pairing import Pairing
from gaplens.warehouse import Database, Record

OVERALL = "overall"
# The rate of missing results. An audit in which none is missing has no rows of this metric.
NO_ANSWER = "no_answer"
# The columns of `comparisons` that only the gate reads.
GATE_COLUMNS = ["gate_ci_low", "gate_ci_high", "error_ratio", "ratio_ci_low", "ratio_ci_high"]
# SQL for the rows of `$model`. If it is a recipe, they are stored under the names of its runs.
OF_MODEL = "(model = $model or model in (select run from replicates where model = $model))"

# In each pair, the baseline's comes first and the candidate's second.
Homes = tuple[Database, Database]  # the same connection twice, if both models are in one home
ModelMetrics = tuple[list[Record], list[Record]]  # each model's rows of `model_metrics`


@dataclass(kw_only=True)
class Check(BaseCheck):
    """A test of whether the candidate loses too much against the baseline.

    Its rows are those of `comparisons`, and the last of them compares the two worst levels.
    """

    before: Record  # the baseline's row of `model_metrics`
    topic: str | None  # None for all topics together
    tolerance: float | None  # exactly one of this and `max_ratio` is None

    @property
    def subject(self) -> str:
        is_of_labels = self.is_by_label or self.metric["positive"]
        return f"{self.metric['wording' if is_of_labels else 'metric']}{self._of_topic}"

    @property
    def limit(self) -> float:
        return self.max_ratio or self.tolerance or 0.0

    @property
    def too_much(self) -> str:
        metric = self.metric["wording"] + self._of_topic
        if self.max_ratio:
            return f"more than {self.max_ratio:g} times the baseline's errors in {metric}"
        return f"a loss of more than {self.size(self.limit)} in {metric}"

    def size(self, loss: float) -> str:
        """A loss or a tolerance as text, in percentage points if the metric is a percentage."""
        if self.metric["is_percent"]:
            return f"{100 * loss:.3g} {'point' if loss == 0.01 else 'points'}"
        return f"{loss:.3g}"

    def sample_loss(self, row: Record) -> float:
        old, new = row["baseline"], row["candidate"]
        if self.max_ratio:
            return self.error_ratio(new, old)
        return round(old - new if self.metric["direction"] == "higher" else new - old, 12)

    def loss(self, row: Record) -> tuple[float, float]:
        low, high = self._interval(row)
        if self.max_ratio:
            return low, math.inf if high is None else high
        return (-high, -low) if self.metric["direction"] == "higher" else (low, high)

    def is_tested(self, row: Record) -> bool:
        return self._interval(row)[0] is not None

    def most_with_missing(self, row: Record, share: float) -> float:
        # Leaving out a share s of a level can improve its rate by up to s / (1 - s).
        most, hidden = self.loss(row)[1], share / (1 - share)
        if not share:
            return most
        if not self.max_ratio:
            return min(1, most + hidden)
        errors = self.errors(row["baseline"])
        return most + hidden / errors if errors > 0 else math.inf

    def growth_needed(self, row: Record) -> float:
        seen, limit, (least, most) = self.sample_loss(row), self.limit, self.loss(row)
        end = least if seen > limit else most
        if self.max_ratio:
            if not all(0 < each < math.inf for each in (seen, end)):
                return math.inf
            seen, limit, end = map(math.log, (seen, limit, end))
        plain = growth_to_reach(seen, end, limit)
        if self.max_ratio or seen > limit or row["standard_error"] is None or math.isinf(plain):
            return plain
        # The margin is shift + sqrt(noise² + shift²), as in the macro `loss_margin`. The shift is
        # inversely proportional to the amount of data, and the noise to its square root.
        room, margin = limit - seen, abs(end - seen)
        noise = min(margin, critical(0.025, row["degrees"]) * row["standard_error"])
        shift = (margin**2 - noise**2) / (2 * margin)
        return (2 * room * shift + noise**2) / room**2

    def _interval(self, row: Record) -> tuple[float, float]:
        prefix = "ratio_" if self.max_ratio else "" if row["level"] == WORST else "gate_"
        return row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]

    @property
    def _of_topic(self) -> str:
        return "" if self.topic is None else f" on {self.topic!r}"


@dataclass
class Decision:
    """The result of `compare`, before it is put into words."""

    rule: str
    checks: list[Check]
    models: tuple[Record, Record]  # the baseline's and the candidate's rows of `models`
    pairing: Pairing | None  # None if both models are in one home
    notes: list[str]

    @property
    def deciding(self) -> Check:
        return deciding(self.checks)


def is_imported(metric: Record) -> bool:
    """Whether a row of `model_metrics` is for a column in the user's file of outcomes."""
    return not (metric["is_built_in"] or metric["own_sql_digest"])
