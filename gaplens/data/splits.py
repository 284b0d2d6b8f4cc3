"""Files and folders that are named for a dataset's splits."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from gaplens.base.errors import some

# The words that Hugging Face knows splits by, wherever no other letter touches them.
_SPLIT = re.compile(
    r"(?<![a-z])(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval(uation)?)(?![a-z])", re.IGNORECASE
)


def split_of_each(names: Iterable[str]) -> list[str]:
    """Each name's split, or a blank. A word that all the names have, as in `eval-train` and
    `eval-test`, is the dataset's."""
    words = [{found[0].lower() for found in _SPLIT.finditer(name)} for name in names]
    common = set.intersection(*words) if words else set()
    return ["-".join(sorted(each - common)) for each in words]


def splits_among(names: Iterable[str]) -> set[str]:
    return set(split_of_each(names)) - {""}


def split_folders(names: Collection[str]) -> list[str]:
    """Those that differ only in the split, as `train2017` and `val2017` do.

    `train` among vehicles is a class, and so are `bullet train` and `test tube`.
    """
    if all(map(_SPLIT.fullmatch, names)):
        return sorted(names)
    alike = defaultdict(list)
    for name in filter(_SPLIT.search, names):
        alike[re.sub(r"\d", "", _SPLIT.sub("*", name)).lower()].append(name)
    return sorted(name for each in alike.values() if splits_among(each) for name in each)


def merged_note(parts: Iterable[str]) -> str:
    return (
        f"These parts were read as one dataset: {some(sorted(parts))}. To audit one, name its "
        "folder or a pattern as the catalog."
    )
