"""The base class of every section of audit.toml."""

from collections.abc import Collection, Iterable, Mapping

from pydantic import BaseModel, ConfigDict, model_validator

from gaplens.base.errors import suggest


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_settings(cls, values: object) -> object:
        require_known(values if isinstance(values, Mapping) else [], cls.model_fields)
        return values


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown setting {name!r}. {suggest(name, known)}")
