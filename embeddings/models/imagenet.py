"""The names of ImageNet's classes, as timm ships them. timm is slow to import."""

import re
from functools import cache

SUBSETS = ["imagenet-1k", "imagenet-12k", "imagenet-22k", "imagenet-21k-goog", "imagenet-21k-miil"]


@cache
def names(subset: str) -> list[str]:
    """In the order of a model's outputs, each with its synonyms: `studio couch, day bed`."""
    from timm.data import ImageNetInfo

    return list(ImageNetInfo(subset).label_descriptions())


def names_by_count(count: int) -> list[str] | None:
    subset = _subset(count)
    return names(subset) if subset else None


def is_synset(text: str) -> bool:
    return bool(re.fullmatch(r"n[0-9]{8}", text))


@cache
def synsets_by_count(count: int) -> dict[str, int]:
    """The place of each WordNet id."""
    from timm.data import ImageNetInfo

    subset = _subset(count)
    return (
        {name: at for at, name in enumerate(ImageNetInfo(subset).label_names())} if subset else {}
    )


def _subset(count: int) -> str | None:
    from timm.data import infer_imagenet_subset

    return infer_imagenet_subset({"num_classes": count})
