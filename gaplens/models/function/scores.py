"""A function's scores, photo by photo, as blocks with one column for each class."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np

from embeddings.models import imagenet
from embeddings.models.outputs import Scores
from gaplens.base.errors import InputError, suggest
from gaplens.models.job import Job
from gaplens.models.outputs import Activation, Block, ScoredClasses
from gaplens.models.shared.class_scores import activation_of, as_given, from_logits
from gaplens.models.shared.label_maps import ClassFinder
from gaplens.models.shared.mapped import scored_classes

_ROWS = 256


def read_scores(
    job: Job, outputs: Mapping[str, Scores], activation: Activation | None
) -> ScoredClasses:
    """`outputs` are by image id. `activation` is the model's setting."""
    stated, (own, is_fixed) = job.model.class_names(job), given_classes([*outputs.values()])
    classes = stated or own
    by_topic, notes = scored_classes(job, classes, bool(stated), bool(stated) or is_fixed)
    blocks = _as_blocks(job, outputs, classes, bool(stated))
    scores = as_given(blocks, len(classes))
    if activation != "none" and (activation or not scores.is_probability):
        if not is_fixed:
            raise InputError(
                f"{job.name} gives logits or other scores, but not for the same classes in every "
                "photo. Return one for each class, or return probabilities."
            )
        scores = from_logits(blocks, len(classes), activation_of(job, classes, activation))
        if not activation:
            notes = [
                *notes,
                f"{job.name} gives numbers outside 0 to 1. They were taken for logits, and put "
                f'through a {scores.activation}. `activation = "none"` under {job.section} keeps '
                "them.",
            ]
    return ScoredClasses(scores, by_topic, notes=notes)


def given_classes(outputs: Sequence[Scores]) -> tuple[list[str], bool]:
    """The classes' names or numbers, and whether every photo has all of them, as a fixed head
    would give."""
    if outputs[0].classes is None:
        return list(map(str, range(len(outputs[0].values)))), True
    lists = {id(each.classes): each.classes or () for each in outputs}.values()
    names = sorted({name for each in lists for name in each})
    is_fixed = all(len(each) == len(names) for each in lists)
    return names, is_fixed and not all((each.values == 1).all() for each in outputs)


def _as_blocks(
    job: Job, outputs: Mapping[str, Scores], classes: Sequence[str], are_stated: bool
) -> Callable[[], Iterator[Block]]:
    """A function may list only the likeliest classes. Any class that it leaves out gets 0."""
    finder, places = ClassFinder(classes, is_ordered=True), {n: at for at, n in enumerate(classes)}

    @cache
    def place(text: str) -> int:
        if not (found := finder.find(text) if are_stated else [places[text]]):
            raise InputError(
                f"{job.name} gives a probability of {text!r}, which `classes` lacks under "
                f"{job.section}. {suggest(text, classes)}"
            )
        return found[0]

    def blocks() -> Iterator[Block]:
        remaining, known = iter(outputs), dict[int, np.ndarray]()
        while ids := list(islice(remaining, _ROWS)):
            block = np.zeros((len(ids), len(classes)))
            for row, (names, values) in enumerate(map(outputs.__getitem__, ids)):
                if names is None and len(values) != len(classes):
                    raise InputError(
                        f"{job.section} classes: there are {len(classes):,}, but the function "
                        f"gave {len(values):,} numbers for each photo. Correct them, or give it a "
                        "new `revision`." + imagenet.background_hint(len(values))
                    )
                if id(names) not in known:  # photos with the same classes share one tuple
                    columns = range(len(values)) if names is None else map(place, names)
                    known[id(names)] = np.fromiter(columns, np.int64)
                block[row, known[id(names)]] = values
            yield ids, block

    return blocks
