"""Darkens or brightens a photo. Each stop halves or doubles its light."""

import numpy as np
from PIL.Image import Image

from embeddings.conditions.change import Change, is_within


def expose(image: Image, stops: float) -> Image:
    """Scales linear light, so the levels are decoded from sRGB and encoded again."""
    levels = np.arange(256) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    light = np.minimum(light * 2.0**stops, 1)
    levels = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return image.point(np.round(255 * levels).astype(int).tolist() * 3)


CHANGE = Change(
    expose,
    is_within(-12, 12),
    "a number of stops from -12 to 12, such as -4 for a dark photo",
    "a {:+g}-stop change of exposure",
    severity=abs,
    least_side=lambda stops: 0,
)
