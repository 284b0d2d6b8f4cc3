"""From a generative model's name to its family."""

from collections.abc import Callable, Mapping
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


def resolve_answerer(
    source: str,
    base: Path,
    *,
    processor: Mapping[str, Any] = {},
    max_tokens: int = 512,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int = 4,
    timeout: float = 120,
    retries: int = 3,
    image_size: int = 1024,
    allow_pickle: bool = False,
    trust_remote_code: bool = False,
) -> Answerer:
    """Finds the model, downloading it if need be. Local paths are relative to `base`."""
    family, _, name = source.partition(":")
    if family not in FAMILIES or not name:
        raise InputError(
            f"Unknown generative model {source!r}. Write its name after one of these: "
            + ", ".join(f"`{known}:`" for known in FAMILIES)
        )
    settings = AnswerSettings(
        processor=dict(processor),
        max_tokens=max_tokens,
        image_size=image_size,
        base_url=base_url,
        api_key_env=api_key_env,
        concurrency=concurrency,
        timeout=timeout,
        retries=retries,
        allow_pickle=allow_pickle,
        trust_remote_code=trust_remote_code,
    )
    return FAMILIES[family](source, base, settings)
