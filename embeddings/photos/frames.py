"""A photo has two frames: its pixels as stored, and as its EXIF orientation turns them."""

import io
from contextlib import suppress
from typing import NamedTuple

from PIL import ExifTags, Image

Box = tuple[float, float, float, float]  # x, y, width and height
Size = tuple[int, int]

# From stored to upright: whether x and y change places, and then whether each runs backwards.
_TURNS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


class Frame(NamedTuple):
    width: int  # as stored
    height: int
    orientation: int

    @property
    def is_turned(self) -> bool:
        return self.orientation in _TURNS

    def size(self, is_upright: bool) -> Size:
        is_swapped = is_upright and self.is_turned and _TURNS[self.orientation][0]
        return (self.height, self.width) if is_swapped else (self.width, self.height)

    def moved(self, box: Box, is_upright: bool, size: Size, to_upright: bool, to_size: Size) -> Box:
        """Maps a box from one view of the photo, of any size, to another."""
        x, y, width, height = box
        (across, down), (to_across, to_down) = size, to_size
        if self.is_turned and is_upright != to_upright:
            swaps, flips_x, flips_y = _TURNS[self.orientation]
            if swaps:
                x, y, width, height, across, down = y, x, height, width, down, across
                flips_x, flips_y = (flips_x, flips_y) if to_upright else (flips_y, flips_x)
            x = across - x - width if flips_x else x
            y = down - y - height if flips_y else y
        wider, taller = to_across / across, to_down / down
        return x * wider, y * taller, width * wider, height * taller


def frame_of(content: bytes) -> Frame:
    """The photo must be known to decode."""
    image, orientation = Image.open(io.BytesIO(content)), 1
    with suppress(Exception):  # as in decoding, broken EXIF turns nothing
        orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return Frame(*image.size, orientation)
