"""Draws two outlines on a small picture."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance
from scipy import ndimage

from embeddings.photos.decode import THUMBNAIL_SIZE
from gaplens.tasks.segmentation.metrics import Box, Region, boundary, bounding_box

LEGEND = (
    "The true outline is blue, and the predicted one is orange. Each photo is faded, and cut to "
    "the part around them. A volume shows the slice where they differ most, of those with both."
)
# People with any common colour blindness can tell these apart. The truth's line is the wider, so
# that both show where they coincide.
TRUE_COLOUR, PREDICTED_COLOUR = (0, 170, 255), (255, 140, 0)
_BLANK = (45, 45, 45)
_SATURATION = 0.3  # at full colour, skin or a retina would hide an orange line
_CONTEXT = 1.5  # a picture's side, in the longer side of the box around both outlines
_LEAST_SIDE = 48  # in the mask's pixels


def outlined(
    truth: Region, predicted: Region, spacing: Sequence[float], backdrop: NDArray[Any] | None
) -> bytes:
    """A JPEG. `backdrop` has a colour or an intensity for each pixel of the masks."""
    if truth.ndim == 3:
        axis = int(np.argmax(np.round(spacing, 3)))  # a scan's slices are its coarsest axis
        at = _worst_slice(truth, predicted, axis)
        truth, predicted = (np.moveaxis(each, axis, 0)[at] for each in (truth, predicted))
        backdrop = None if backdrop is None else np.moveaxis(backdrop, axis, 0)[at]
        spacing = [*spacing[:axis], *spacing[axis + 1 :]]
    view = _view(truth | predicted, spacing)
    lengths = np.multiply(truth[view].shape, spacing)
    height, width = np.maximum(1, np.round(lengths * THUMBNAIL_SIZE / lengths.max())).astype(int)
    size = int(width), int(height)
    pixels = np.array(_picture(None if backdrop is None else backdrop[view], size))
    true_line, predicted_line = (
        boundary(_resized(each[view], size)) for each in (truth, predicted)
    )
    pixels[ndimage.binary_dilation(true_line, np.ones((4, 4)))] = TRUE_COLOUR
    pixels[ndimage.binary_dilation(predicted_line, np.ones((2, 2)))] = PREDICTED_COLOUR
    # Subsampling would smear the colours of thin lines.
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=75, subsampling=0)
    return buffer.getvalue()


def _worst_slice(truth: Region, predicted: Region, axis: int) -> int:
    """The slice with the most wrong pixels, of those that show both outlines if any does."""

    def count(plane: Region) -> int:
        return int(np.count_nonzero(plane))

    def interest(planes: tuple[Region, Region]) -> tuple[bool, int, int]:
        true, found = planes
        return bool(true.any() and found.any()), count(true ^ found), count(true)

    slices = zip(np.moveaxis(truth, axis, 0), np.moveaxis(predicted, axis, 0), strict=True)
    interests = list(map(interest, slices))
    return interests.index(max(interests))


def _view(region: Region, spacing: Sequence[float]) -> Box:
    """A square around the region, as far as the image has room for it."""
    box = bounding_box(region) or tuple(slice(0, length) for length in region.shape)
    longest = max((each.stop - each.start) * step for each, step in zip(box, spacing, strict=True))
    side, view = max(_CONTEXT * longest, _LEAST_SIDE * min(spacing)), []
    for each, step, length in zip(box, spacing, region.shape, strict=True):
        count = min(length, int(np.ceil(side / step)))
        start = int(np.clip((each.start + each.stop - count) // 2, 0, length - count))
        view.append(slice(start, start + count))
    return tuple(view)


def _picture(backdrop: NDArray[Any] | None, size: tuple[int, int]) -> Image.Image:
    if backdrop is None:
        return Image.new("RGB", size, _BLANK)
    if backdrop.ndim == 2:  # a scan's intensities have no fixed range
        backdrop = np.nan_to_num(backdrop.astype(np.float64))
        low, high = np.percentile(backdrop, [1, 99])
        backdrop = (255 * np.clip((backdrop - low) / (high - low or 1), 0, 1)).astype(np.uint8)
    picture = Image.fromarray(backdrop).convert("RGB").resize(size, Image.Resampling.BICUBIC)
    return ImageEnhance.Color(picture).enhance(_SATURATION)


def _resized(region: Region, size: tuple[int, int]) -> Region:
    """A structure that is thinner than one of the new pixels still shows."""
    shares = Image.fromarray(region.astype(np.float32)).resize(size, Image.Resampling.BOX)
    return np.asarray(shares) > 0
