"""What each way of changing a photo must say about itself."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image


class Change(NamedTuple):
    # Takes an upright RGB photo and a strength. It returns a new photo of the same size.
    apply: Callable[["Image", Any], "Image"]
    is_valid: Callable[[Any], bool]  # of a strength
    expected: str  # describes the valid strengths, after the word "give"
    description: str  # for readers, with `{}` for the strength
    severity: Callable[[Any], float] = lambda strength: 0  # puts a sweep in order, mildest first
    # The short side in pixels that a photo must keep before the change, so that the result is as
    # it would be at full size. None means that the change needs the photo at its full size.
    least_side: Callable[[Any], int | None] = lambda strength: None
    # If it runs the user's code, this gives the file of that code for a strength and a base folder.
    code_file: Callable[[Any, Path], Path] | None = None


def change_named(name: str) -> Change:
    change: Change = import_module(f"{__package__}.{name}").CHANGE
    return change


def is_within(low: float, high: float, is_whole: bool = False) -> Callable[[Any], bool]:
    kinds = (int,) if is_whole else (int, float)
    return lambda strength: type(strength) in kinds and low <= strength <= high
