"""open_clip's built-in architectures: their weights, their preprocessing and their tokenizers.

Importing this module takes seconds.
"""

from pathlib import Path
from typing import Any

import open_clip

from embeddings.models.folders import PICKLES, Found, Preprocessing, find_local
from embeddings.models.hub import SETUP_FILES, find_on_hub
from gaplens.base.errors import InputError, some, suggest


def find_built_in(
    architecture: str, pretrained: str, base: Path, allow_pickle: bool
) -> tuple[Found, str | None, Preprocessing]:
    """For TAG, FILE or FILE@TAG, returns the weights, their tag if any, and the preprocessing."""
    if architecture not in open_clip.list_models():
        raise InputError(
            f"open_clip has no architecture {architecture!r}. "
            + suggest(architecture, open_clip.list_models())
        )
    for file, like in [(pretrained, ""), pretrained.rpartition("@")[::2]]:
        if Path(file).suffix in {".safetensors", *PICKLES}:
            preprocessing = _preprocessing_of_file(architecture, file, like)
            return find_local(base / Path(file).expanduser()), None, preprocessing
    found = _find_published(architecture, pretrained, allow_pickle)
    return found, pretrained, _preprocessing_of_tag(architecture, pretrained)


def text_settings(architecture: str) -> dict[str, Any]:
    config = open_clip.get_model_config(architecture)
    return config.get("text_cfg") or config.get("multimodal_cfg") or {}


def find_tokenizer(architecture: str) -> Found | None:
    """Pins the tokenizer, since open_clip would take the newest from the hub at every load."""
    settings = text_settings(architecture)
    if not settings.get("hf_tokenizer_name"):
        return None
    usual = ["tokenizer_config.json", *(["config.json"] if "hf_model_name" in settings else [])]
    return find_on_hub(settings["hf_tokenizer_name"], [], SETUP_FILES, usual)


def _find_published(architecture: str, tag: str, allow_pickle: bool) -> Found:
    published = open_clip.get_pretrained_cfg(architecture, tag)
    if not published.get("hf_hub"):
        tags = open_clip.list_pretrained_tags_by_model(architecture)
        raise InputError(
            f"open_clip has no weights {tag!r} on the hub for {architecture}. "
            f"Give a checkpoint file or one of its tags: {some(tags, 12) or 'it has none'}."
        )
    if published.get("quick_gelu") and not architecture.endswith("-quickgelu"):
        raise InputError(
            f"The {tag} weights were trained with QuickGELU and give wrong vectors without "
            f"it. Use open_clip:{architecture}-quickgelu/{tag}."
        )
    repository, _, file = published["hf_hub"].rpartition("/")
    safe = str(Path(file).with_suffix(".safetensors")) if file else "open_clip_model.safetensors"
    wanted = [safe, file or "open_clip_pytorch_model.bin"] if allow_pickle else [safe]
    found = find_on_hub(repository, wanted)
    present = [found.path / name for name in wanted if (found.path / name).exists()]
    return found._replace(path=(present or [found.path / safe])[0])


def _preprocessing_of_file(architecture: str, file: str, like: str) -> Preprocessing:
    tags = open_clip.list_pretrained_tags_by_model(architecture)
    if like:
        if like not in tags:
            raise InputError(
                f"{architecture} has no tag {like!r} to take the preprocessing from. "
                + (suggest(like, tags) if tags else f"It has none: remove @{like}.")
            )
        return _preprocessing_of_tag(architecture, like)
    tags_by_kind: dict[Preprocessing, list[str]] = {}
    for tag in tags:
        tags_by_kind.setdefault(_preprocessing_of_tag(architecture, tag), []).append(tag)
    if len(tags_by_kind) > 1:
        kinds = "".join(
            f"\n  {some(alike, 4)}: {dict(kind) or 'as OpenAI does'}"
            for kind, alike in tags_by_kind.items()
        )
        raise InputError(
            f"The published weights of {architecture} prepare photos in different ways, and {file} "
            "does not say which is its own. Add the tag that it was trained like, as in "
            f"open_clip:{architecture}/{file}@{tags[0]}{kinds}"
        )
    return next(iter(tags_by_kind), ())


def _preprocessing_of_tag(architecture: str, tag: str) -> Preprocessing:
    published = open_clip.get_pretrained_cfg(architecture, tag)
    default = open_clip.transform.PreprocessCfg()
    return tuple(
        (name, published[name])
        for name in ("mean", "std", "interpolation", "resize_mode")
        if published.get(name) not in (None, getattr(default, name))
    )
