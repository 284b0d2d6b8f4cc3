"""A function's scores, photo by photo, as blocks with one column for each class."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np

from embeddings.models.outputs import Scores
from gaplens.base.errors import InputError, section_of, suggest
from gaplens.models.shared.class_names import ClassFinder
from gaplens.models.shared.class_scores import Block

_ROWS = 256


def given_classes(outputs: Sequence[Scores]) -> tuple[list[str], bool]:
    """Their names or numbers, and whether every photo has them all, as from a fixed head."""
    if outputs[0].classes is None:
        return list(map(str, range(len(outputs[0].values)))), True
    lists = {id(each.classes): each.classes or () for each in outputs}.values()
    names = sorted({name for each in lists for name in each})
    is_fixed = all(len(each) == len(names) for each in lists)
    return names, is_fixed and not all((each.values == 1).all() for each in outputs)


def as_blocks(
    name: str, outputs: Mapping[str, Scores], classes: Sequence[str], are_stated: bool
) -> Callable[[], Iterator[Block]]:
    """A class that a photo's output leaves out has 0, as where it lists only the likeliest."""
    finder, places = ClassFinder(classes, is_ordered=True), {n: at for at, n in enumerate(classes)}

    @cache
    def place(text: str) -> int:
        if not (found := finder.find(text) if are_stated else [places[text]]):
            raise InputError(
                f"{name} gives a probability of {text!r}, which `classes` lacks under "
                f"{section_of(name)}. {suggest(text, classes)}"
            )
        return found[0]

    def blocks() -> Iterator[Block]:
        remaining, known = iter(outputs), dict[int, np.ndarray]()
        while ids := list(islice(remaining, _ROWS)):
            block = np.zeros((len(ids), len(classes)))
            for row, (names, values) in enumerate(map(outputs.__getitem__, ids)):
                if names is None and len(values) != len(classes):
                    raise InputError(
                        f"{section_of(name)} classes: there are {len(classes):,}, but the function "
                        f"gave {len(values):,} numbers for each photo. Correct them, or give it a "
                        "new `revision`."
                    )
                if id(names) not in known:  # photos with the same classes share one tuple
                    columns = range(len(values)) if names is None else map(place, names)
                    known[id(names)] = np.fromiter(columns, np.int64)
                block[row, known[id(names)]] = values
            yield ids, block

    return blocks
