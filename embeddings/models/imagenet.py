"""The names of ImageNet's classes, as timm ships them. timm is slow to import."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType

from gaplens.base.installed import require_installed

SUBSETS = ["imagenet-1k", "imagenet-12k", "imagenet-22k", "imagenet-21k-goog", "imagenet-21k-miil"]


@cache
def names(subset: str) -> list[str]:
    """In the order of a model's outputs, each with its synonyms: `studio couch, day bed`."""
    return list(_timm_data().ImageNetInfo(subset).label_descriptions())


def names_by_count(count: int) -> list[str] | None:
    subset = _subset(count)
    return names(subset) if subset else None


def are_classes_of_1k(classes: Sequence[str]) -> bool:
    """Libraries give different synonyms, so only the first class and the number are compared."""
    return len(classes) == 1000 and classes[0].lower().startswith(("tench", "n01440764"))


def is_synset(text: str) -> bool:
    return bool(re.fullmatch(r"n[0-9]{8}", text))


@cache
def synsets_by_count(count: int) -> dict[str, int]:
    """The position of each WordNet id among the model's outputs."""
    subset = _subset(count)
    synsets = _timm_data().ImageNetInfo(subset).label_names() if subset else []
    return {name: at for at, name in enumerate(synsets)}


def _subset(count: int) -> str | None:
    return _timm_data().infer_imagenet_subset({"num_classes": count})


def _timm_data() -> ModuleType:
    require_installed("The list of ImageNet's classes", "timm")
    return import_module("timm.data")
