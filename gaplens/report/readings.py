"""A `Reading` holds the contrasts, disparity and trend that a finding is written from."""

from dataclasses import dataclass

from gaplens.warehouse import Record

REST, THIN_LEVELS = "(rest)", "(thin)"


@dataclass
class Reading:
    """The results for one model, prompt and metric in one dimension. A contrast compares one level
    with the dimension's reference level, or with all the other levels (the rest)."""

    metric: Record  # a row from `subjects.metrics`
    disparity: Record
    contrasts: list[Record]  # the level that is furthest behind comes first
    trend: Record | None

    @property
    def dimension(self) -> str:
        return str(self.disparity["dimension"])

    @property
    def sides(self) -> list[list[Record]]:
        """The contrasts against the reference, if there is one, and those against the rest."""
        return _by_side(self.contrasts)

    @property
    def answers(self) -> list[Record]:
        """The contrasts to report: against the reference if those have intervals, else the rest."""
        tested = ([row for row in rows if not row["is_thin_evidence"]] for rows in self.sides)
        return next(filter(None, tested), [])

    @property
    def sure(self) -> list[list[Record]]:
        """The contrasts that are significant after the correction for the whole audit, by side."""
        return _once_each([row for row in self.contrasts if row["is_sure"]])

    @property
    def possible(self) -> list[list[Record]]:
        """The contrasts that are significantly worse only before that correction, by side."""
        sure = {row["level"] for row in self.contrasts if row["is_sure"]}
        worse = [row for row in self.contrasts if row["verdict"] == "worse"]
        return _once_each([row for row in worse if row["level"] not in sure])

    @property
    def is_alike(self) -> bool:
        """Whether every level that can be tested is within the tolerance, and none is worse."""
        has_worse = any(row["verdict"] == "worse" for row in self.contrasts)
        return {row["verdict"] for row in self.answers} == {"alike"} and not has_worse

    @property
    def differs(self) -> bool:
        return bool(self.disparity["verdict"] == "differs")

    @property
    def has_trend(self) -> bool:
        return bool(self.trend and self.trend["verdict"] != "cannot tell")


def _by_side(rows: list[Record]) -> list[list[Record]]:
    sides = ([r for r in rows if (r["against"] == REST) == is_rest] for is_rest in (False, True))
    return [side for side in sides if side]


def _once_each(rows: list[Record]) -> list[list[Record]]:
    """Splits contrasts by side. A level that is worse than the reference is listed only there."""
    named = {row["level"] for row in rows if row["against"] != REST}
    return _by_side([row for row in rows if row["against"] != REST or row["level"] not in named])


def shortfall(contrast: Record, column: str, metric: Record) -> float:
    """A column of a contrast, with its sign set so that positive means that the level is worse."""
    is_below_zero = (contrast["estimate"] or 0) + (contrast["other"] or 0) < 0
    should_rise = (
        is_below_zero if metric["direction"] == "zero" else metric["direction"] == "higher"
    )
    return round((contrast[column] or 0) * (-1 if should_rise else 1), 12)


def is_mirrored(contrast: Record, metric: Record) -> bool:
    """Whether two signed errors differ significantly in sign, but not in their distance from zero.
    The margin of their sum is taken to be that of their difference."""
    if metric["direction"] != "zero" or contrast["ci_low"] is None:
        return False
    margin = (contrast["ci_high"] - contrast["ci_low"]) / 2
    one, other = contrast["estimate"], contrast["other"]
    return bool(one * other < 0 and abs(one + other) < margin < abs(one - other))
