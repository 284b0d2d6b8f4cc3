"""`gaplens.plan`: how large a test set must be, before anything is labelled."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Self

import pyarrow as pa
from pydantic import Field, ValidationError, model_validator

from gaplens.base.errors import InputError, counted
from gaplens.base.formatting import percent
from gaplens.base.terminal import wrapped
from gaplens.base.values import from_numpy
from gaplens.config import Analysis
from gaplens.config.base import Section
from gaplens.config.wording import problems
from gaplens.warehouse.in_memory import InMemory

_Rate = Annotated[float, Field(gt=0, lt=1)]
_Distance = Annotated[float, Field(ge=1e-6, le=0.5)]
_Count = Annotated[int, Field(ge=1, le=10_000)]
_GOALS = ["gap", "tolerance", "required"]
_USUAL_CORRELATION = 0.15  # an audit starts from this too, in the macro `with_interval`


class _Question(Section):
    rate: _Rate
    gap: _Distance | None
    tolerance: _Distance | None
    required: _Rate | None
    groups: _Count
    power: Annotated[float, Field(ge=0.5, lt=1)]
    per_cluster: Annotated[float, Field(ge=1, le=1e6)]
    correlation: Annotated[float, Field(ge=0, le=1)] | None
    disagreement: _Rate | None
    dimensions: _Count
    metrics: _Count

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if sum(getattr(self, goal) is not None for goal in _GOALS) != 1:
            raise ValueError("give exactly one of `gap`, `tolerance` and `required`")
        if self.gap and self.groups < 2:
            raise ValueError("a gap is between groups, so give 2 or more `groups`")
        if self.required and abs(self.required - self.rate) < 1e-6:
            raise ValueError("no amount of data passes a model whose `rate` equals `required`")
        if self.correlation and self.per_cluster == 1:
            raise ValueError("`correlation` is between one person's photos, so give `per_cluster`")
        if self.disagreement and not self.tolerance:
            raise ValueError("`disagreement` is between two models, so it needs a `tolerance`")
        if (self.disagreement or 0) > (most := round(2 * min(self.rate, 1 - self.rate), 12)):
            raise ValueError(f"at this `rate`, two models' `disagreement` is at most {most:g}")
        return self


@dataclass(frozen=True, repr=False)
class Plan:
    """The result of `gaplens.plan`."""

    per_group: int
    """The photos that each group needs."""
    people_per_group: int
    """The people, or other clusters, that those photos must come from."""
    photos: int
    """The total over one dimension's groups."""
    people: int
    assumed: dict[str, Any]
    """The arguments, with the defaults that were used."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def __repr__(self) -> str:
        return "\n\n".join(map(wrapped, self._paragraphs()))

    def _repr_markdown_(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> list[str]:
        asked = self.assumed
        people = f" of {self.people_per_group:,} people"
        if asked["per_cluster"] == 1:
            people = ", each of a different person"
        needs = f"Each group needs {self.per_group:,} photos{people}."
        if asked["groups"] > 1:
            needs += f" That is {self.photos:,} photos for {asked['groups']:,} groups."
        return [needs, " ".join(filter(None, [_promise(asked), *_assumptions(asked)]))]


def plan(
    *,
    rate: float,
    gap: float | None = None,
    tolerance: float | None = None,
    required: float | None = None,
    groups: int = 2,
    power: float = 0.8,
    per_cluster: float = 1,
    correlation: float | None = None,
    disagreement: float | None = None,
    dimensions: int = 1,
    metrics: int = 1,
) -> Plan:
    """How many photos and people each group needs. Give one of `gap`, `tolerance` and `required`.

    Args:
        rate: The accuracy, or other rate, that you expect of the model, such as 0.9.
        gap: Find one group that is this far behind the rest, such as 0.05 for five points.
        tolerance: Let an equally good model pass `compare` with this tolerance.
        required: Let the model pass `check` with this minimum, or maximum, for the rate.
        groups: The number of groups in a dimension, all of one size.
        power: The chance of success that you want.
        per_cluster: The photos of each person, home or other cluster.
        correlation: That of the results on two photos of one cluster. The default is 0.15.
        disagreement: For `tolerance`, the share of photos that only one of the two models gets
            right. The default is that of models with independent errors.
        dimensions: The number of columns that the audit will compare by.
        metrics: For `gap`, the number of metrics that the audit will judge.

    Raises:
        InputError: If an argument is out of range, or they do not fit together.
    """
    given = {name: from_numpy(value) for name, value in locals().items()}
    try:
        asked = _Question.model_validate(given).model_dump()
    except ValidationError as error:
        lines = (line.removeprefix("top level: ") for line in problems(error, given))
        raise InputError("\n  ".join(["Correct these arguments:", *lines])) from None
    if correlation is None:
        asked["correlation"] = _USUAL_CORRELATION if per_cluster > 1 else 0.0
    if tolerance and disagreement is None:
        asked["disagreement"] = round(2 * asked["rate"] * (1 - asked["rate"]), 12)
    people = _clusters(asked)
    photos = math.ceil(people * asked["per_cluster"])
    return Plan(photos, people, photos * asked["groups"], people * asked["groups"], asked)


def _clusters(asked: dict[str, Any]) -> int:
    row = asked | {"min_clusters": Analysis().min_clusters}
    table = pa.table({name: pa.array([value], pa.float64()) for name, value in row.items()})
    with InMemory({}).build("planned_clusters") as database:
        database.register("asked", table)
        [(clusters,)] = database.execute("from planned_clusters('asked')").fetchall()
    return int(clusters)


def _promise(asked: dict[str, Any]) -> str:
    rate, chance = asked["rate"], f"{100 * asked['power']:g}% of the time"
    if gap := asked["gap"]:
        worse = rate + gap if rate < 0.5 else rate - gap
        return (
            f"If one group is at {percent(worse)} and the rest at {percent(rate)}, an audit of "
            f"that size finds a sure gap {chance}."
        )
    if tolerance := asked["tolerance"]:
        return (
            f"If two models are both at {percent(rate)} in every group, `gaplens compare "
            f"--tolerance {tolerance:g}` passes the candidate {chance}."
        )
    bound = "minimum" if asked["required"] < rate else "maximum"
    return (
        f"If the model is at {percent(rate)} in every group, it passes `gaplens check` with a "
        f"{bound} of {percent(asked['required'])} {chance}."
    )


def _assumptions(asked: dict[str, Any]) -> list[str]:
    said = [f"This is for an audit by {counted(asked['dimensions'], 'dimension')} of groups."]
    if asked["per_cluster"] > 1:
        said.append(
            f"Each person has {asked['per_cluster']:g} photos, whose results have a correlation of "
            f"{asked['correlation']:g}."
        )
    if share := asked["disagreement"]:
        said.append(
            f"The models are taken to disagree on {percent(share)} of the photos. Versions of one "
            "model often disagree on fewer, and then need fewer photos: see `--disagreement`."
        )
    return said
