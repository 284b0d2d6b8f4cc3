"""Lowers a photo's resolution. It is scaled back to its own size, so boxes and masks still fit."""

from PIL import Image

from embeddings.conditions.change import Change, is_within


def coarsen(image: Image.Image, short_side: int) -> Image.Image:
    scale = min(1, short_side / min(image.size))
    width, height = (round(scale * side) for side in image.size)
    small = image.resize((width, height), Image.Resampling.BICUBIC)
    return small.resize(image.size, Image.Resampling.BICUBIC)


CHANGE = Change(
    coarsen,
    is_within(4, 10_000, is_whole=True),
    "the short side as a whole number of pixels from 4 to 10,000, such as 64",
    "resolution lowered to {} pixels on the short side",
    severity=lambda pixels: -pixels,
    least_side=int,
)
