"""What is remembered of masks, so that an unchanged one is neither measured nor scored again."""

from pathlib import Path

from embeddings.cache.memo import Memo
from embeddings.masks.files import hash_cache
from gaplens.config import Dataset
from gaplens.tasks.segmentation.classes import Classes, classes_of

# Raise this when a change to reading or scoring changes a result, so that old ones are not reused.
_VERSION = 1


def size_cache(root: Path, classes: Classes) -> Memo:
    return Memo(root, ["sizes", _VERSION, classes.identity])


def score_cache(root: Path, classes: Classes) -> Memo:
    return Memo(root, ["scores", _VERSION, classes.identity, classes.tolerances])


def used_folders(dataset: Dataset, root: Path) -> list[Path]:
    classes = classes_of(dataset)
    caches = [hash_cache(root), size_cache(root, classes), score_cache(root, classes)]
    return [cache.folder for cache in caches]
