"""How large, how bright and how sharp a photo is."""

from typing import NamedTuple

import numpy as np
from PIL import Image

# Every photo is judged with its longer side at this length, which is about what a model sees.
SIDE = 224
_BLUR_WIDTH = 9


class Quality(NamedTuple):
    resolution: float  # megapixels of the original
    brightness: float  # mean luma, from 0 to 1
    sharpness: float  # from 0 to 1


# What the photos at each end of a measure are called.
ENDS = {
    "resolution": ("smallest", "largest"),
    "brightness": ("darkest", "brightest"),
    "sharpness": ("blurriest", "sharpest"),
}


def measure(image: Image.Image, original_pixels: int) -> Quality:
    """`image` may be a draft, at a fraction of the original's size."""
    width, height = (max(1, round(side * SIDE / max(image.size))) for side in image.size)
    # In floats, since rounding to 8 bits would pass for detail in a dark photo.
    reduced = image.reduce(max(1, max(image.size) // (2 * SIDE))).convert("F")
    luma = np.asarray(reduced.resize((width, height), Image.Resampling.BICUBIC))
    brightness = float(np.clip(luma.mean() / 255, 0, 1))
    return Quality(original_pixels / 1e6, brightness, _sharpness(luma))


def _sharpness(luma: np.ndarray) -> float:
    """One minus the blur effect of Crete et al. (2007): the share of the steps between
    neighbouring pixels that a further blur takes away, in the direction where it takes least.
    Unlike the variance of the Laplacian, it does not fall with contrast or light."""
    shares, margin = [], _BLUR_WIDTH // 2
    for rows in (luma, luma.T):
        steps = np.abs(np.diff(rows, axis=0))[margin:-margin]
        blurred_steps = np.abs(rows[_BLUR_WIDTH:] - rows[:-_BLUR_WIDTH]) / _BLUR_WIDTH
        if steps.max(initial=0) > 0.01:  # else it is flat, but for rounding
            shares.append(float(np.maximum(steps - blurred_steps, 0).sum() / steps.sum()))
    return min(shares, default=0.0)
