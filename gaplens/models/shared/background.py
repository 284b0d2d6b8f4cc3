"""ImageNet classifiers with 1,001 outputs, of which the first is a background class.

TensorFlow's models and their ports have it. ImageNet's class 0 is their output 1, so a class number
in a label map or a catalog may mean either of two neighbouring classes.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from embeddings.models import imagenet
from gaplens.base.errors import InputError


class Numbered(NamedTuple):
    """A class number that the user gave, and the outputs that the words beside it name."""

    number: int
    named: list[int]


def first_class(
    section: str, classes: Sequence[str], numbered: Callable[[], list[Numbered]], is_imagenets: bool
) -> int:
    """The output that class number 0 stands for, where the model's settings do not say.

    `is_imagenets` is true if the numbers' heading says that they are ImageNet's. Otherwise the
    names beside them decide, and if they cannot, the user must.
    """
    if not imagenet.may_have_background(classes) or not (given := numbered()):
        return 0
    if any(each.number == len(classes) - 1 for each in given):
        return 0
    # A word that names both neighbours tells nothing.
    fits = [[n for n in (0, 1) if each.number + n in each.named] for each in given]
    fitting = list({each[0] for each in fits if len(each) == 1})
    if len(fitting) == 1:
        return fitting[0]
    if is_imagenets and not fitting:
        return 1
    raise ambiguous_number(section, given[0].number)


def ambiguous_number(section: str, number: int) -> InputError:
    return InputError(
        f"{section} has 1,001 outputs, as an ImageNet model does whose first output is a "
        f"background class. So class {number} may be its output {number} or {number + 1}. Set "
        "`first_class = 1` there if your class numbers are ImageNet's, from 0 to 999, or "
        "`first_class = 0` if they are this model's own."
    )
