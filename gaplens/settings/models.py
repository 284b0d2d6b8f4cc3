"""One entry of [models], and the kinds of model that it can describe."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from embeddings.models.answerer import is_generative
from gaplens.settings.base import Section


class Kind(NamedTuple):
    required: list[str]
    optional: list[str]
    files: list[str]  # the settings that name what is imported


_TRUST = ["allow_pickle", "trust_remote_code"]
_ASKING = ["processor", "max_tokens", "image_size"]
_SERVED = ["base_url", "api_key_env", "concurrency", "timeout", "retries"]
_VECTORS = ["image_vectors", "text_vectors"]
_READING = ["columns", "loose_ids"]
KINDS = {
    "encoder": Kind(["source"], [], []),
    "generative": Kind(["source"], _ASKING + _SERVED, []),
    "vectors": Kind(_VECTORS, [], _VECTORS),
    "scores": Kind(["scores"], _READING, ["scores"]),
    "predictions": Kind(["predictions"], _READING, ["predictions"]),
    "outcomes": Kind(["outcomes"], [*_READING, "lower_is_better"], ["outcomes"]),
}


class Model(Section):
    source: str | None = None
    image_vectors: str | None = None
    text_vectors: str | None = None
    scores: str | None = None
    predictions: str | None = None
    outcomes: str | None = None
    allow_pickle: bool = False
    trust_remote_code: bool = False
    columns: dict[str, str] = {}
    loose_ids: bool = False
    lower_is_better: list[str] = []
    processor: dict[str, Any] | None = None
    max_tokens: PositiveInt | None = None
    image_size: Annotated[int, Field(ge=16)] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    timeout: PositiveFloat | None = None
    retries: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        naming = {name for kind in KINDS.values() for name in kind.required if getattr(self, name)}
        if naming not in [set(kind.required) for kind in KINDS.values()]:
            ways = dict.fromkeys(" and ".join(kind.required) for kind in KINDS.values())
            raise ValueError(f"give exactly one of these: {'; '.join(ways)}")
        given = self.model_dump(exclude_defaults=True).keys()
        if others := given - {*naming, *_TRUST, *KINDS[self.kind].optional}:
            raise ValueError(f"`{min(others)}` does not apply to a model of the kind {self.kind}")
        return self

    @property
    def kind(self) -> str:
        if self.source:
            return "generative" if is_generative(self.source) else "encoder"
        return next(name for name, kind in KINDS.items() if getattr(self, kind.required[0]))

    @property
    def files(self) -> list[str]:
        return [getattr(self, setting) for setting in KINDS[self.kind].files]

    @property
    def asking(self) -> dict[str, Any]:
        """The settings that shape a generative model's answers, where the user gave any."""
        return self.model_dump(include={*_ASKING}, exclude_none=True)

    @property
    def answerer_options(self) -> dict[str, Any]:
        return self.model_dump(include={*_ASKING, *_SERVED, *_TRUST}, exclude_none=True)
