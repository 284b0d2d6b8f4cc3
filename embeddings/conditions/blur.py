"""Blurs a photo. The radius is a share of its short side, so its size does not matter."""

from PIL import ImageFilter
from PIL.Image import Image

from embeddings.conditions.change import Change, is_within


def blur(image: Image, share: float) -> Image:
    return image.filter(ImageFilter.GaussianBlur(share * min(image.size)))


CHANGE = Change(
    blur,
    is_within(1e-4, 0.25),
    "a share of the photo's short side from 0.0001 to 0.25, such as 0.02",
    "Gaussian blur with a radius of {:g} of the short side",
    severity=float,
    least_side=lambda share: 0,
)
