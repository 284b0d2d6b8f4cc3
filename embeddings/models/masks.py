"""What a function may return as a photo's mask."""

import io
import reprlib
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from embeddings.models.outputs import ShapeError, plain
from embeddings.photos.frames import Frame, Size

MASK_FORM = "a mask: an array of the photo's height by width, with each pixel's class as a number"
_PNG_MODES = ["1", "L", "P", "RGB", "RGBA"]


class Drawn(NamedTuple):
    png: bytes | None  # None means that there is no answer
    frame: Frame


def as_mask(item: Any, frame: Frame, size: Size) -> Drawn:
    """Also takes a PIL image, and scores of the shape (classes, height, width). `size` is that of
    the photo as the function saw it."""
    if item is None:
        return Drawn(None, frame)
    is_ready = isinstance(item, Image.Image) and item.mode in _PNG_MODES
    image = item.copy() if is_ready else Image.fromarray(_class_numbers(item))
    if image.size != size:
        raise ShapeError(
            f"a mask of {image.width} by {image.height} for a photo of {size[0]} by {size[1]}"
        )
    image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return Drawn(buffer.getvalue(), frame)


def _class_numbers(item: Any) -> np.ndarray:
    if hasattr(item, "detach") and item.ndim == 3 and len(item) > 1 and item.is_floating_point():
        item = item.argmax(0)  # on its own device, and without a copy of all the scores
    try:
        values = np.asarray(plain(item))
    except (TypeError, ValueError):
        values = np.array(None)
    if values.dtype.kind not in "biuf":
        raise ShapeError(f"{reprlib.repr(item)}, which is no mask")
    if values.ndim == 3 and len(values) == 1:
        values = values[0]
    elif values.ndim == 3 and values.dtype.kind == "f":
        values = values.argmax(0)
    if values.ndim != 2 or not values.size:
        raise ShapeError(f"numbers of the shape {values.shape}")
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.uint8 if values.max() < 256 else np.uint16)
    if (is_odd := whole != values).any():
        raise ShapeError(
            f"the value {values[is_odd][0]:.6g}, which is no class's number. Scores for one class "
            "need a threshold, as in `probabilities > 0.5`"
        )
    return whole
