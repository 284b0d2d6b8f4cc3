"""From a generative model's name to its family."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from embeddings.models.generative import Answerer, AnswerSettings
from embeddings.models.openai_answerer import OpenAIAnswerer
from embeddings.models.transformers_answerer import TransformersAnswerer
from gaplens.base.errors import InputError

FAMILIES: dict[str, Callable[[str, Path, AnswerSettings], Answerer]] = {
    "vlm": TransformersAnswerer,
    "openai": OpenAIAnswerer,
}


def is_generative(source: str) -> bool:
    family, colon, _ = source.partition(":")
    return bool(colon) and family in FAMILIES


def resolve_answerer(source: str, base: Path, **settings: Any) -> Answerer:
    """Finds the model, downloading it if need be. Local paths are relative to `base`."""
    family, _, name = source.partition(":")
    if family not in FAMILIES or not name:
        raise InputError(
            f"Unknown generative model {source!r}. Write its name after one of these: "
            + ", ".join(f"`{known}:`" for known in FAMILIES)
        )
    return FAMILIES[family](source, base, AnswerSettings(**settings))
