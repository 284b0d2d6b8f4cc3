"""The data of `check`: a `Requirement` is one test of the model, and a `Judgement` holds them
all."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

from gaplens.gate.base import (
    CANNOT_TELL,
    MISSING,
    NO_WORSE,
    WORSE,
    BaseCheck,
    deciding,
    full_name,
    growth_to_reach,
)
from gaplens.gate.verdict import with_missing
from gaplens.gate.withheld import Withheld
from gaplens.warehouse import Record


@dataclass(kw_only=True)
class Requirement(BaseCheck):
    """A test of one limit, in the levels of one dimension.

    A level's loss is its figure under `max`, minus its figure under `min`, and its errors over the
    rest's under `max_ratio`. `figures.add_figures` describes the rows.
    """

    LOSS_NOUN: ClassVar[str] = "figure"

    setting: str  # "min", "max" or "max_ratio"
    bound: float  # that setting's number
    is_on_estimates: bool  # whether the figures are judged in place of their intervals
    absent: Withheld = field(default_factory=lambda: Withheld({}, [], [], 0))
    lacking: int = 0  # the most images of the whole dataset that lack a result in this metric

    @property
    def sign(self) -> int:
        """Multiplying by this turns a figure into a loss, or a loss into a figure."""
        return -1 if self.setting == "min" else 1

    @property
    def limit(self) -> float:
        return self.sign * self.bound

    @property
    def subject(self) -> str:
        if self.max_ratio:
            return f"at most {self._rests_errors}"
        side = "at least" if self.setting == "min" else "at most"
        if self.metric["direction"] == "zero":
            return f"{self.metric['wording']} within {self.bound_text} of zero"
        return f"{self.metric['wording']} of {side} {self.bound_text}"

    @property
    def too_much(self) -> str:
        if self.max_ratio:
            return f"more than {self._rests_errors}"
        if self.metric["direction"] == "zero":
            return f"{self.metric['wording']} further than {self.bound_text} from zero"
        side = "below" if self.setting == "min" else "above"
        return f"{self.metric['wording']} {side} {self.bound_text}"

    @property
    def failure(self) -> str:
        return f"the sample shows {self.too_much}" if self.is_on_estimates else super().failure

    @property
    def success(self) -> str:
        return f"the sample shows {self.subject}" if self.is_on_estimates else super().success

    @property
    def sentence(self) -> str:
        if self.too_much in self.reason:
            return self.reason[0].upper() + self.reason[1:]
        return f"For {self.subject}, {self.reason}"

    @property
    def is_all_thin(self) -> bool:
        """`(missing)` is no group of the user's, so it counts only if there is no other."""
        known = [row for row in self.rows if row["level"] != MISSING]
        return not any(map(self.is_tested, known or self.rows))

    @property
    def too_small(self) -> list[str]:
        if self.is_all_thin:
            return [f"{'two levels' if self.max_ratio else 'a level'} of {self.dimension}"]
        rest = f"the rest of {self.dimension}"
        return [rest if row["is_rest_thin"] else full_name(row) for row in self.untested_losses]

    @property
    def is_held_up_by_missing(self) -> bool:
        return bool(self.absent.lost) or any(map(self.may_hide_failure, self.judged))

    def name(self, row: Record) -> str:
        return full_name(row)

    def is_tested(self, row: Record) -> bool:
        return self.is_on_estimates or not row["is_thin_evidence"]

    def sample_loss(self, row: Record) -> float:
        if self.max_ratio:
            return round(self.error_ratio(row["estimate"], row["other"]), 9)
        return round(self.sign * row["estimate"], 12)

    def loss(self, row: Record) -> tuple[float, float]:
        if self.is_on_estimates:
            return self.sample_loss(row), self.sample_loss(row)
        if self.max_ratio:
            high = row["ratio_ci_high"]
            return row["ratio_ci_low"], math.inf if high is None else high
        low, high = row["gate_ci_low"], row["gate_ci_high"]
        return (-high, -low) if self.setting == "min" else (low, high)

    def most_with_missing(self, row: Record, share: float) -> float:
        most = self.loss(row)[1]
        if not self.max_ratio:
            return most * (1 - share) + (share if self.setting == "max" else 0)
        # The ratio is largest if the level's missing results are wrong and the rest's are right.
        errors, rest_share = self.errors(row["other"]), row["rest_missing_share"]
        if share:
            most = most * (1 - share) + share / errors if errors > 1e-12 else math.inf
        return most / (1 - rest_share)

    def growth_needed(self, row: Record) -> float:
        seen, (least, most) = self.sample_loss(row), self.loss(row)
        losses = seen, least if seen > self.limit else most, self.limit
        if not all(map(math.isfinite, losses)):
            return math.inf
        return growth_to_reach(*map(self._stabilized, losses))

    def shown_verdict(self, row: Record) -> str | None:
        return CANNOT_TELL if self.may_hide_failure(row) else super().shown_verdict(row)

    def may_hide_failure(self, row: Record) -> bool:
        """Whether only its missing results keep a row from passing."""
        if not self.is_tested(row):
            return full_name(row) in self.absent.lost
        is_passing = self.row_verdict(row) == NO_WORSE
        return is_passing and with_missing(self, row, row, self.absent) > self.limit

    def _stabilized(self, loss: float) -> float:
        """The loss on a scale where an interval's width depends only on the amount of data."""
        if self.max_ratio:
            return math.sqrt(loss)
        return math.asin(math.sqrt(min(1, abs(loss)))) if self.metric["is_rate"] else loss

    @property
    def bound_text(self) -> str:
        is_percent = self.metric["is_percent"] and not self.max_ratio
        return f"{100 * self.bound:.10g}%" if is_percent else f"{self.bound:.10g}"

    @property
    def _rests_errors(self) -> str:
        return f"{self.bound_text} times the rest's errors in {self.metric['wording']}"


@dataclass
class Judgement:
    """The result of `check`, before it is put into words."""

    model: Record  # its row of `models`
    checks: list[Requirement] = field(default_factory=list)
    # Why each requirement that could not be applied to this model was not, and what to do.
    problems: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        """A requirement that could not be applied stops a pass, but excuses no failure."""
        verdict = deciding(self.checks).verdict if self.checks else CANNOT_TELL
        return CANNOT_TELL if self.problems and verdict != WORSE else verdict

    @property
    def leaves_out_levels(self) -> bool:
        return any(check.left_out for check in self.checks)
