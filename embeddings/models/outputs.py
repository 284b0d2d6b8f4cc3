"""What a function may return for a photo: a label, a score for each class, or boxes."""

import reprlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings.photos.frames import Frame, Size


class Scores(NamedTuple):
    classes: tuple[str, ...] | None  # None if the classes are known only by position
    values: NDArray[np.float64]


class Boxes(NamedTuple):
    labels: tuple[str, ...]
    values: NDArray[np.float64]  # for each: x, y, width, height and score
    frame: Frame
    size: Size  # of the image that the detector was shown


BOXES_FORM = 'a list of {"label": name, "score": number, "bbox": [x, y, width, height]}'
Output = str | Scores | Boxes  # an empty label means that there is no answer


class ShapeError(Exception):
    """A function returned something unusable. The message follows the words `it returned`."""


def per_photo(returned: Any, count: int) -> list[Any]:
    returned = plain(getattr(returned, "logits", returned))
    if hasattr(returned, "columns") and hasattr(returned, "to_numpy"):  # a DataFrame
        return per_photo(
            [dict(zip(returned.columns, row, strict=True)) for row in returned.to_numpy()], count
        )
    if isinstance(returned, str | bytes | Mapping) or not isinstance(returned, Iterable):
        raise ShapeError(f"{reprlib.repr(returned)}, and not a list with an item for each image")
    if len(items := list(returned)) != count:
        raise ShapeError(f"{len(items):,} items for a list of {count:,}")
    return items


def as_output(item: Any) -> str | Scores:
    item = plain(item)
    if item is None or isinstance(item, str | int):
        return "" if item is None else str(item)
    if isinstance(item, list | tuple | set):
        if all(isinstance(each, str) for each in item):  # all the labels that apply
            item = dict.fromkeys(sorted(item), 1.0)
        elif all(isinstance(each, Mapping) and {"label", "score"} <= {*each} for each in item):
            item = {each["label"]: each["score"] for each in item}  # from a transformers pipeline
    try:
        if isinstance(item, Mapping):
            named = {str(plain(name)): plain(value) for name, value in item.items()}
            classes = shared(tuple(sorted(named)))
            scores = Scores(classes, np.array([named[name] for name in classes], np.float64))
        else:
            scores = Scores(None, np.atleast_1d(np.array(item, np.float64)))
    except (TypeError, ValueError):
        raise ShapeError(f"{reprlib.repr(item)}, which is no label or probabilities") from None
    if scores.values.ndim != 1:
        raise ShapeError(f"numbers of the shape {scores.values.shape}, and not one for each class")
    if not np.isfinite(scores.values).all():
        raise ShapeError("a probability that is NaN or infinite")
    return scores


def form_of(output: str | Scores) -> str:
    """All of a function's outputs must have one form."""
    if isinstance(output, str):
        return "a label"
    return "probabilities by label" if output.classes is not None else row_of(len(output.values))


def row_of(width: int) -> str:
    return f"a row of {width:,} number{'s' * (width != 1)}"


@lru_cache(maxsize=16)
def shared(classes: tuple[str, ...]) -> tuple[str, ...]:
    """Interns the names, so that all photos share one copy of them."""
    return classes


def plain(value: Any) -> Any:
    """A tensor as an array, and NumPy's scalars as Python's."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = (value.double() if value.is_floating_point() else value).numpy()
    return value.item() if getattr(value, "ndim", None) == 0 else value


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
