"""What `compare` and `check` have in common: the verdicts, and a test of one metric's levels."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from gaplens.warehouse import Record

NO_WORSE, WORSE, CANNOT_TELL = "no worse", "worse", "cannot tell"
SEVERITY = [WORSE, CANNOT_TELL, NO_WORSE, None]  # a row without an interval has no verdict
WORST, MISSING = "(worst)", "(missing)"
WHOLE_DATASET = "the whole dataset"
RUN_AGAIN = "An earlier gaplens made this warehouse: run `gaplens run` there to update it."


@dataclass(kw_only=True)
class BaseCheck(ABC):
    """A test of one metric against a limit, in the levels of one dimension.

    A level is one group, such as `dark` in the dimension `skin`. A subclass turns a level's figures
    into a *loss*, which is worse the larger it is, and passes if it is at most the `limit`.
    """

    LOSS_NOUN: ClassVar[str] = "loss"  # what the output calls a level's loss

    metric: Record  # the judged model's row of `model_metrics`
    grouping: Record  # the row of `dimensions`
    max_ratio: float | None  # set if the loss is a ratio of errors
    needs_a_level: bool = True  # whether it cannot pass if all its levels are thin
    rows: list[Record] = field(default_factory=list)  # one for each level
    overall: Record | None = None  # the row for the whole dataset
    is_identical: bool = False  # whether two models are compared, and have the same results
    verdict: str = NO_WORSE
    reason: str = "the two are the same."
    left_out: list[str] = field(default_factory=list)  # the levels that have no interval
    # The rows that are not tested by an interval, and whose observed loss is over the limit.
    untested_losses: list[Record] = field(default_factory=list)
    passing_limit: float | None = None  # after "cannot tell", the smallest loss that would pass

    @property
    @abstractmethod
    def subject(self) -> str:
        """What is tested, in a few words. It is the same in every dimension."""

    @property
    @abstractmethod
    def limit(self) -> float:
        """The largest loss that passes."""

    @property
    @abstractmethod
    def too_much(self) -> str:
        """A loss over the limit, in words, such as `a loss of more than 2 points in accuracy`."""

    @abstractmethod
    def sample_loss(self, row: Record) -> float:
        """The point estimate of a row's loss."""

    @abstractmethod
    def loss(self, row: Record) -> tuple[float, float]:
        """The lower and upper confidence bounds of a row's loss."""

    @abstractmethod
    def is_tested(self, row: Record) -> bool:
        """Whether the row has those bounds."""

    @abstractmethod
    def most_with_missing(self, row: Record, share: float) -> float:
        """The upper bound of a rate's loss, if the model failed wherever it gave no result. That is
        this share of the level."""

    @abstractmethod
    def growth_needed(self, row: Record) -> float:
        """The factor by which a level must grow for its interval to exclude the limit."""

    @property
    def dimension(self) -> str:
        return self.grouping["dimension"]

    @property
    def title(self) -> str:
        return f"{self.subject} by {self.dimension}"

    @property
    def is_by_label(self) -> bool:
        return self.metric["unit"] == "label"

    @property
    def failure(self) -> str:
        """How the reason for a failure opens. The failing groups follow."""
        return f"the whole interval shows {self.too_much}"

    @property
    def success(self) -> str:
        """How the reason for a pass opens."""
        return f"the interval rules out {self.too_much}"

    @property
    def sentence(self) -> str:
        """The reason as a sentence that can stand among those of other checks."""
        return f"In {self.title}, {self.reason}"

    @property
    def levels(self) -> list[Record]:
        """The rows of the dimension's own levels."""
        return [] if is_whole(self.grouping) else [r for r in self.rows if r["level"] != WORST]

    @property
    def thin(self) -> list[Record]:
        """The levels that have too few clusters to be tested."""
        return [row for row in self.levels if row["is_thin_evidence"] and not self.is_tested(row)]

    @property
    def is_all_thin(self) -> bool:
        return all(row["is_thin_evidence"] for row in self.rows if row["level"] != WORST)

    @property
    def too_small(self) -> list[str]:
        """The groups that keep this check from passing because they have too few clusters."""
        return [full_name(row) for row in self.untested_losses if row["is_thin_evidence"]]

    @property
    def judged(self) -> list[Record]:
        """The rows that the rule `every` tests: those levels that have an interval, and the whole
        dataset."""
        return list(filter(self.is_tested, [*self.levels, *filter(None, [self.overall])]))

    @property
    def sure_losses(self) -> list[Record]:
        """The rows whose whole interval is beyond the limit, starting with the largest loss."""
        failing = [row for row in self.judged if self.row_verdict(row) == WORSE]
        return sorted(failing, key=self.by_sure_loss)

    def by_sure_loss(self, row: Record) -> float:
        """A sort key that puts the largest lower bound of a loss first. It is rounded, so that
        floating-point noise does not decide between equal rows."""
        return -round(self.loss(row)[0], 9)

    def row_verdict(self, row: Record) -> str | None:
        """The verdict that follows from a row's interval, or None if it has no interval."""
        if not self.is_tested(row):
            return None
        least, most = self.loss(row)
        return NO_WORSE if most <= self.limit else WORSE if least > self.limit else CANNOT_TELL

    def shown_verdict(self, row: Record) -> str | None:
        """The verdict beside a row. A thin level has one only if its sample is over the limit."""
        if row["level"] == WORST or self.is_tested(row) or not row["is_thin_evidence"]:
            return self.row_verdict(row)
        return CANNOT_TELL if self.sample_loss(row) > self.limit else None

    def name(self, row: Record) -> str:
        """What this check's reason calls a row."""
        return name_of(row)

    def errors(self, rate: float) -> float:
        """The rate of errors that a figure of this metric stands for."""
        return 1 - rate if self.metric["direction"] == "higher" else rate

    def error_ratio(self, rate: float, other: float) -> float:
        """The errors of one figure over those of another. It is 1 if neither has any."""
        errors, others = (round(self.errors(each), 12) for each in (rate, other))
        return errors / others if others else math.inf if errors else 1.0


AnyCheck = TypeVar("AnyCheck", bound=BaseCheck)


def deciding(checks: Sequence[AnyCheck]) -> AnyCheck:
    """The first of the checks that have the worst verdict."""
    return min(checks, key=lambda check: SEVERITY.index(check.verdict))


def critical(tail: float, degrees: float) -> float:
    """The value that Student's t exceeds with probability `tail`."""
    from gaplens.base.distributions import t_critical  # SciPy is slow to import

    return float(t_critical(tail, degrees))


def growth_to_reach(seen: float, end: float, limit: float) -> float:
    """The factor by which a sample must grow for an interval around `seen` to end at `limit`, where
    it now ends at `end`. Its width is inversely proportional to the square root of the size."""
    room = abs(limit - seen)
    return math.inf if room < 1e-9 else ((end - seen) / room) ** 2


def is_whole(row: Record) -> bool:
    """Whether a row is of the dimension whose one level is the whole dataset."""
    return row["dimension"] == "overall"


def name_of(row: Record) -> str:
    return WHOLE_DATASET if is_whole(row) else row["label"]


def full_name(row: Record) -> str:
    """A level's name with its dimension, such as `skin = dark`."""
    return WHOLE_DATASET if is_whole(row) else f"{row['dimension']} = {row['label']}"
