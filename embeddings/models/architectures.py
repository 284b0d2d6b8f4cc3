"""What a model on Hugging Face, or in a folder, is made for. Its config.json says so."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from embeddings.models.hub import find_on_hub
from gaplens.base.errors import InputError

Config = Mapping[str, Any]

# Any other model is taken for a dual encoder.
_KINDS: dict[str, Callable[[Config], bool]] = {
    "classifier": lambda config: is_timm(config) or _names(config, "ForImageClassification"),
    "detector": lambda config: _names(config, "ForObjectDetection"),
    "segmenter": lambda config: is_universal(config) or _names(config, "ForSemanticSegmentation"),
}


def kind_of(name: str, base: Path) -> str | None:
    """The kind of the model at ORG/NAME or in FOLDER. Only its config is downloaded."""
    try:
        config = read_config(local_folder(name, base) or config_folder(name))
    except InputError:  # finding the whole model then says what is wrong
        return None
    return next((kind for kind, fits in _KINDS.items() if fits(config)), None)


def local_folder(name: str, base: Path) -> Path | None:
    folder = base / Path(name).expanduser()
    return folder if folder.is_dir() or name.startswith(("/", ".", "~")) else None


def config_folder(repository: str) -> Path:
    return find_on_hub(repository, [], ["config.json"], ["config.json"]).path


def read_config(folder: Path) -> Config:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{folder} has no readable config.json. Save the model there with `save_pretrained`, "
            "or with timm's `save_for_hf`."
        ) from error


def is_timm(config: Config) -> bool:
    return "architecture" in config and not config.get("architectures")


def is_universal(config: Config) -> bool:
    """Whether it predicts a set of masks, each with a class, which can be merged into one."""
    return _names(config, "Mask2FormerForUniversalSegmentation")


def _names(config: Config, part: str) -> bool:
    return any(part in str(name) for name in config.get("architectures") or [])
