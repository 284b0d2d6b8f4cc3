"""Which class each value in a mask stands for."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from embeddings.masks.decode import COLOUR, Mask
from gaplens.base.errors import InputError, some, suggest
from gaplens.config import Dataset
from gaplens.data.names import clean_topic

FOREGROUND = "foreground"  # the one class of masks whose classes are not named
BACKGROUND = "background"  # the name for values that are of no class
DEFAULT_TOLERANCE = 2.0
_BINARY = (1, 255)
_GREY = 0x010101

Numbers = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class Classes:
    """Classes are numbered from 1, in the order of `names`. The background is 0."""

    names: list[str]
    by_value: Mapping[int, int]  # the number of each value that the settings name
    ignore: int | None
    tolerances: list[float]  # of the surface Dice, for each class
    has_colours: bool  # whether the settings name only colours, so that a palette's are meant

    @property
    def ignored(self) -> int:
        """The number that a true mask's ignored pixels get."""
        return len(self.names) + 1

    @cached_property
    def identity(self) -> list[object]:
        """All that decides how a mask is read, for the caches."""
        return [self.names, sorted(self.by_value.items()), self.ignore, self.has_colours]

    def of_truth(self, mask: Mask) -> Numbers:
        def numbers(present: Collection[int]) -> dict[int, int]:
            counted = {*present} - {self.ignore}
            ignored = dict.fromkeys({*present} - counted, self.ignored)
            return self._numbers(counted, mask.name, is_truth=True) | ignored

        return self._renumbered(mask, numbers)

    def of_prediction(self, mask: Mask) -> Numbers:
        """For a model with the values of the true masks. If it gives the ignored value, that is of
        no class, unless it is the 255 of a binary mask."""

        def numbers(present: Collection[int]) -> dict[int, int]:
            void = set() if self._binary_value(present) else {*present} & {self.ignore}
            return self._numbers({*present} - void, mask.name, False) | dict.fromkeys(void, 0)

        return self._renumbered(mask, numbers)

    def of_mapped(self, mask: Mask, own_numbers: list[int]) -> Numbers:
        """For a model with classes of its own. `own_numbers` has what each of those counts as."""

        def numbers(present: Collection[int]) -> dict[int, int]:
            known = dict.fromkeys(filter(None, [self.ignore]), 0) | dict(enumerate(own_numbers))
            if unknown := sorted({*present} - known.keys()):
                raise InputError(
                    f"{mask.name} has {_described(unknown)}, but the model's classes are numbered "
                    f"from 0 to {len(own_numbers) - 1}. List them all as the model's `classes`, "
                    "starting with the one whose value is 0."
                )
            return known

        return self._renumbered(mask, numbers)

    def _renumbered(
        self, mask: Mask, numbers: Callable[[Collection[int]], Mapping[int, int]]
    ) -> Numbers:
        """`numbers` takes the values that are in the mask, and gives each its class's number."""
        kind, pixels = np.min_scalar_type(self.ignored), pa.array(mask.values.ravel())
        present = pc.unique(pixels)
        values = list(map(_without_grey, present.to_pylist()))
        found = list(map(numbers(values).__getitem__, values))
        if found == present.to_pylist():
            return np.ascontiguousarray(mask.values, kind)
        renumbered = pa.array(np.array(found, kind)).take(pc.index_in(pixels, present))
        return np.asarray(renumbered).reshape(mask.values.shape)

    def _numbers(self, present: Collection[int], name: str, is_truth: bool) -> dict[int, int]:
        known = {0: 0, **dict.fromkeys(self._binary_value(present), 1), **self.by_value}
        if unknown := sorted({*present} - known.keys()):
            usual = set() if is_truth else self._binary_value({*unknown} & {*_BINARY})
            unknown = [value for value in unknown if value not in usual] or unknown
            raise InputError(
                f"{name} has {_described(unknown)}, for which there is no class. "
                + self._remedy(unknown, is_truth)
            )
        return known

    def _binary_value(self, present: Collection[int]) -> set[int]:
        """Where there is one class, a mask may mark it with either 1 or 255."""
        marks, named = {*present} - {0}, {value for value, at in self.by_value.items() if at}
        is_binary = len(self.names) == len(marks) == 1 and marks | named <= {*_BINARY}
        return marks if is_binary else set()

    def _remedy(self, unknown: list[int], is_truth: bool) -> str:
        if len(unknown) > 20 + len(self.by_value):
            return (
                "So many values suggest a photo, probabilities, or a mask that was smoothed. Give "
                "each pixel one class's value, and resize a mask only by nearest neighbour."
            )
        keys = [f'"{_spelled(value)}"' if value >= COLOUR else str(value) for value in unknown]
        entries = ", ".join(f'{key} = "its name"' for key in keys[:3])
        naming = (
            f"Name every class under [dataset], as in `classes = {{ {entries} }}`. The name "
            f'"{BACKGROUND}" stands for no class.'
        )
        if not is_truth:
            return f"{naming} If the model numbers its classes in its own way, give a `label_map`."
        void = keys[-1]
        return f"{naming} If {void} marks pixels that should not count, set `ignore = {void}`."


def classes_of(dataset: Dataset) -> Classes:
    by_value: dict[int, str] = {}
    for key, name in (dataset.classes or {}).items():
        value, topic = _value(key, "classes"), clean_topic(name)
        if not topic or by_value.setdefault(value, topic) != topic:
            raise InputError(f"[dataset] classes: give the value {key} one name.")
    names = [name for name in dict.fromkeys(by_value.values()) if name != BACKGROUND]
    if by_value and not names:
        raise InputError(f"[dataset] classes: name at least one class beside the {BACKGROUND}.")
    names = names or [FOREGROUND]
    ignore = None if dataset.ignore is None else _value(str(dataset.ignore), "ignore")
    if ignore in by_value:
        raise InputError(
            f"[dataset] ignore: {dataset.ignore} is also the value of {by_value[ignore]!r} in "
            "`classes`. Remove it from one of the two."
        )
    numbers = {name: at for at, name in enumerate([BACKGROUND, *names])}
    return Classes(
        names,
        {value: numbers[name] for value, name in by_value.items()},
        ignore,
        _tolerances(dataset.surface_tolerance, names),
        has_colours=all(key.startswith("#") for key in dataset.classes or ["1"]),
    )


def _tolerances(stated: float | Mapping[str, float] | None, names: list[str]) -> list[float]:
    if not isinstance(stated, Mapping):
        return [DEFAULT_TOLERANCE if stated is None else stated] * len(names)
    by_name = {clean_topic(name): distance for name, distance in stated.items()}
    for name in sorted(by_name.keys() - names):
        raise InputError(
            f"[dataset] surface_tolerance: there is no class {name!r}. {suggest(name, names)}"
        )
    return [by_name.get(name, DEFAULT_TOLERANCE) for name in names]


def _value(text: str, setting: str) -> int:
    if re.fullmatch("#[0-9a-fA-F]{6}", text):
        return _without_grey(COLOUR + int(text[1:], 16))
    if re.fullmatch("-?[0-9]{1,7}", text):
        return int(text)
    example = '{ 1 = "disc", "#ff0000" = "cup" }' if setting == "classes" else "255"
    raise InputError(
        f"[dataset] {setting}: {text!r} is neither a whole number nor a colour. Write "
        f"`{setting} = {example}`."
    )


def _without_grey(value: int) -> int:
    """A grey is the same value in an RGB file as in a greyscale one."""
    level, rest = divmod(value - COLOUR, _GREY)
    return level if 0 <= level <= 255 and not rest else value


def _spelled(value: int) -> str:
    return f"#{value - COLOUR:06x}" if COLOUR <= value < 2 * COLOUR else str(value)


def _described(values: list[int]) -> str:
    noun = "colour" if values[-1] >= COLOUR else "value"
    return f"the {noun}{'s' * (len(values) > 1)} {some(map(_spelled, values))}"
