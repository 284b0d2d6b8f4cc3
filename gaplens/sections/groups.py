"""One entry of [groups]."""

from math import isfinite
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from gaplens.sections.base import Section

MAX_LEVELS = 1_000
MAX_GROUPS = 32


class Group(Section):
    column: str | None = None
    parts: Annotated[list[str], Field(min_length=1)] | None = None
    bins: Any = None
    names: list[str] | None = None
    order: list[str | int | float | bool] | None = None

    @field_validator("bins")
    @classmethod
    def _count_or_cuts(cls, bins: Any) -> int | list[float]:
        if type(bins) is int and 2 <= bins <= MAX_LEVELS:
            return bins
        is_list = isinstance(bins, list) and 0 < len(bins) < MAX_LEVELS
        is_numbers = is_list and all(type(cut) in (int, float) and isfinite(cut) for cut in bins)
        if is_numbers and bins == sorted(set(bins)):
            return list(map(float, bins))
        raise ValueError(
            f"give a number of bins from 2 to {MAX_LEVELS:,}, or rising cuts such as [10, 28, 41]"
        )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.column or self.parts) or (self.parts and len(self.model_fields_set) > 1):
            raise ValueError("give a `column`, or a list of the groups to intersect")
        if self.parts and len(set(self.parts)) < len(self.parts):
            raise ValueError("name each group of an intersection once")
        if self.bins and self.order:
            raise ValueError("bins are in order already: give `bins` or `order`, not both")
        if self.names is not None:
            if not self.bin_count:
                raise ValueError("`names` are the names of bins, so give `bins` too")
            distinct = {name.strip() for name in self.names} - {"", "(missing)", "(worst)"}
            if not len(distinct) == len(self.names) == self.bin_count:
                raise ValueError(f"give {self.bin_count} different `names`, one for each bin")
        return self

    @property
    def bin_count(self) -> int | None:
        return len(self.bins) + 1 if isinstance(self.bins, list) else self.bins
