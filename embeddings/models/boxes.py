"""What a detector may return for a photo."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from embeddings.models.outputs import Boxes, ShapeError, plain
from embeddings.photos.frames import Frame, Size

FORM = 'a list of {"label": name, "score": number, "bbox": [x, y, width, height]}'


def as_boxes(item: Any, frame: Frame, size: Size) -> Boxes:
    """Also takes a transformers pipeline's list, and torchvision's boxes, labels and scores."""
    try:
        if isinstance(item, Mapping):
            parts = zip(item["labels"], item["scores"], plain(item["boxes"]), strict=True)
            found = [(label, score, _from_corners(*box)) for label, score, box in parts]
        else:
            found = [(each["label"], each["score"], _box(each)) for each in item]
        rows = [[*map(float, box), float(plain(score))] for _, score, box in found]
        values = np.array(rows, np.float64).reshape(len(found), 5)
    except (TypeError, ValueError, KeyError, IndexError):
        raise ShapeError(f"{reprlib.repr(item)}, which are no detections") from None
    if not np.isfinite(values).all():
        raise ShapeError("a box or a score that is NaN or infinite")
    return Boxes(tuple(str(plain(label)) for label, _, _ in found), values, frame, size)


def _box(detection: Mapping[str, Any]) -> Any:
    if "bbox" in detection:
        return plain(detection["bbox"])
    return _from_corners(*(detection["box"][name] for name in ("xmin", "ymin", "xmax", "ymax")))


def _from_corners(x: float, y: float, right: float, bottom: float) -> list[float]:
    return [x, y, right - x, bottom - y]
