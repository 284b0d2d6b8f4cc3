"""The names of ImageNet's classes, as timm ships them. timm is slow to import."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType

from gaplens.base.installed import require_installed

SUBSETS = ["imagenet-1k", "imagenet-12k", "imagenet-22k", "imagenet-21k-goog", "imagenet-21k-miil"]
WITH_BACKGROUND = "imagenet-1001"  # a background class, and then ImageNet-1k's
SUBSETS.append(WITH_BACKGROUND)


@cache
def names(subset: str) -> list[str]:
    """In the order of a model's outputs, each with its synonyms: `studio couch, day bed`."""
    if subset == WITH_BACKGROUND:
        return ["background", *names("imagenet-1k")]
    return list(_timm_data().ImageNetInfo(subset).label_descriptions())


def names_by_count(count: int) -> list[str] | None:
    subset = WITH_BACKGROUND if count == 1001 else _subset(count)
    return names(subset) if subset else None


def are_classes_of_1k(classes: Sequence[str]) -> bool:
    """Libraries give different synonyms, so only the first class and the number are compared."""
    is_sized = len(classes) in (1000, 1001)
    return is_sized and classes[-1000].lower().startswith(("tench", "n01440764"))


def may_have_background(classes: Sequence[str]) -> bool:
    """Whether these are ImageNet-1k's classes after one other, or as many without names."""
    return len(classes) == 1001 and (are_classes_of_1k(classes) or all(map(str.isdecimal, classes)))


def background_hint(outputs: int) -> str:
    """A sentence for the message that a model has another number of outputs than of classes."""
    hint = f' If the first is a background class, set `classes = "{WITH_BACKGROUND}"`.'
    return hint if outputs == 1001 else ""


def is_synset(text: str) -> bool:
    return bool(re.fullmatch(r"n[0-9]{8}", text))


@cache
def synsets_by_count(count: int) -> dict[str, int]:
    """The position of each WordNet id among the model's outputs."""
    if count == 1001:
        return {name: at + 1 for name, at in synsets_by_count(1000).items()}
    subset = _subset(count)
    synsets = _timm_data().ImageNetInfo(subset).label_names() if subset else []
    return {name: at for at, name in enumerate(synsets)}


def _subset(count: int) -> str | None:
    return _timm_data().infer_imagenet_subset({"num_classes": count})


def _timm_data() -> ModuleType:
    require_installed("The list of ImageNet's classes", "timm")
    return import_module("timm.data")
