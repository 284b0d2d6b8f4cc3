"""What all sections share."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, model_validator

from gaplens.base.errors import suggest


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_settings(cls, values: object) -> object:
        for name in values if isinstance(values, Mapping) else []:
            if name not in cls.model_fields:
                raise ValueError(f"unknown setting {name!r}. {suggest(name, cls.model_fields)}")
        return values
