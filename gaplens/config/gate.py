"""[gate]: the defaults for the flags of `gaplens compare`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gaplens.config.base import Section
from gaplens.config.sections import OneOrMore


class Gate(Section):
    rule: Literal["worst", "every"] | None = None
    by: OneOrMore | None = None
    metric: OneOrMore | None = None
    topic: OneOrMore | None = None
    tolerance: Annotated[float, Field(ge=0)] | None = None
    max_ratio: Annotated[float, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if self.tolerance is not None and self.max_ratio is not None:
            raise ValueError("give a tolerance or a max ratio, not both")
        return self
