"""The words for a dataset's splits, and files and folders that are named with them."""

import re
from collections.abc import Collection, Iterable

from gaplens.base.iterables import grouped

_HELD_OUT = r"test(ing)?|val(id(ation)?)?|dev|eval(uation)?"


def _whole_word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({pattern})(?![a-z])", re.IGNORECASE)


# In the names of files and folders, these are the words that Hugging Face knows splits by.
_SPLIT = _whole_word(f"train(ing)?|{_HELD_OUT}")
# A column's values have a few more spellings.
TRAINING_VALUE = _whole_word("train(ing|val|set)?")
HELD_OUT_VALUE = _whole_word(f"({_HELD_OUT}|h[eo]ld.?out)(set)?")


def split_of_each(names: Iterable[str]) -> list[str]:
    """Each name's split, or a blank. A word that all the names have, as in `eval-train` and
    `eval-test`, is part of the dataset's name."""
    words = [{found[0].lower() for found in _SPLIT.finditer(name)} for name in names]
    common = set.intersection(*words) if words else set()
    return ["-".join(sorted(each - common)) for each in words]


def splits_among(names: Iterable[str]) -> set[str]:
    return set(split_of_each(names)) - {""}


def split_folders(names: Collection[str]) -> list[str]:
    """The folders whose names differ only in the split, as `train2017` and `val2017` do.

    `train` among vehicles is a class, and so are `bullet train` and `test tube`.
    """
    if all(map(_SPLIT.fullmatch, names)):
        return sorted(names)
    named = filter(_SPLIT.search, names)
    alike = grouped((re.sub(r"\d", "", _SPLIT.sub("*", name)).lower(), name) for name in named)
    return sorted(name for each in alike.values() if splits_among(each) for name in each)
