"""How the annotators saw a photo. COCO does not say whether EXIF orientation was applied."""

from collections.abc import Sequence
from typing import NamedTuple

from embeddings.photos.frames import Box, Frame, Size


class View(NamedTuple):
    is_upright: bool  # whether the photo's EXIF orientation was applied
    size: Size
    is_assumed: bool  # true if the orientation matters and the file does not show it


def annotated_view(frame: Frame, stated: Size | None, boxes: Sequence[Box], default: bool) -> View:
    """The orientation that fits the size stated in the file. With no stated size, the one that
    holds all the boxes. If both fit or neither does, `default` decides."""
    fitting = [
        is_upright
        for is_upright in (False, True)
        if _could_be(frame.size(is_upright), stated, boxes)
    ]
    is_upright = fitting[0] if len(fitting) == 1 else default
    return View(is_upright, stated or frame.size(is_upright), frame.is_turned and len(fitting) != 1)


def _could_be(size: Size, stated: Size | None, boxes: Sequence[Box]) -> bool:
    if stated:
        return (stated[0] - stated[1]) * (size[0] - size[1]) > 0
    return all(x + w <= 1.02 * size[0] and y + h <= 1.02 * size[1] for x, y, w, h in boxes)
