"""One entry of [groups]."""

from math import isfinite
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from gaplens.config.base import Section

MAX_LEVELS = 1_000
MAX_GROUPS = 32

_RESERVED = {"", "(missing)", "(worst)", "(rest)"}
Cell = str | int | float | bool


class Group(Section):
    column: str | None = None
    parts: Annotated[list[str], Field(min_length=1)] | None = None
    bins: Any = None
    names: list[str] | None = None
    order: list[Cell] | None = None
    merge: dict[str, list[Cell]] | None = None
    unknown: list[Cell] | None = None
    reference: Cell | None = None
    file: Annotated[str, Field(min_length=1)] | None = None  # has the column, by image id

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
        if not (self.column or self.parts) or (
            self.parts and self.model_fields_set - {"parts", "reference"}
        ):
            raise ValueError("give a `column`, or a list of the groups to intersect")
        if self.parts and len(set(self.parts)) < len(self.parts):
            raise ValueError("name each group of an intersection once")
        if self.bins and self.order:
            raise ValueError("bins are in order already: give `bins` or `order`, not both")
        if self.bins and self.merge:
            raise ValueError("bins merge numbers already: give `bins` or `merge`, not both")
        if kept := _RESERVED.intersection(name.strip() for name in self.merge or {}):
            raise ValueError(f"a merged level cannot be named {min(kept)!r}")
        if self.names is not None:
            if not self.bin_count:
                raise ValueError("`names` are the names of bins, so give `bins` too")
            distinct = {name.strip() for name in self.names} - _RESERVED
            if not len(distinct) == len(self.names) == self.bin_count:
                raise ValueError(f"give {self.bin_count} different `names`, one for each bin")
        return self

    @property
    def bin_count(self) -> int | None:
        return len(self.bins) + 1 if isinstance(self.bins, list) else self.bins
