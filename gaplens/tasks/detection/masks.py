"""Converting polygons and run lengths to the one encoding in which masks are matched."""

from collections.abc import Sequence
from typing import Any

from gaplens.base.errors import InputError
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import Annotation, Truth


def encode_masks(
    truth: Truth, annotations: Sequence[Annotation], detections: Sequence[Detection], where: str
) -> tuple[list[Any], list[Detection]]:
    """Returns the annotations' encoded masks, and the detections with their masks encoded."""
    given = [(a.image_id, a.fields.get("segmentation")) for a in annotations]
    sizes = {
        key: _own_size(m)
        for key, m in [*((d.image_id, d.mask) for d in detections), *given]
        if _own_size(m)
    }
    sizes |= {key: size for key in truth.images if (size := truth.size_of(key))}
    masks = [
        _encoded(mask, sizes.get(key), f"{truth.location}, annotation {each.object_id}")
        for each, (key, mask) in zip(annotations, given, strict=True)
    ]
    return masks, [
        d._replace(mask=_encoded(d.mask, sizes.get(d.image_id), f"{where}, image {d.image_id}"))
        for d in detections
    ]


def _own_size(mask: Any) -> Any:
    size = mask.get("size") if isinstance(mask, dict) else None
    is_sound = isinstance(size, list) and [type(side) for side in size] == [int, int]
    return (size[1], size[0]) if is_sound and size else None


def _encoded(mask: Any, size: tuple[int, int] | None, where: str) -> Any:
    from faster_coco_eval.core.mask import segmToRle

    by_boxes = 'To match by boxes, set `iou_type = "bbox"` for the model.'
    if not mask or size is None:
        lack = "its image has no width and height" if mask else "there is no segmentation"
        raise InputError(f"{where}: {lack}, which masks need. {by_boxes}")
    if (own := _own_size(mask)) and own != size:
        raise InputError(
            f"{where}: a mask is {own[0]} by {own[1]} pixels, but its photo is {size[0]} by "
            f"{size[1]}. Give masks at the annotated size, and turned as the annotations are."
        )
    try:
        # Four numbers would be read as a box.
        if own or (isinstance(mask, list) and min(map(len, mask)) >= 6):
            return segmToRle(mask, *size)
    except (TypeError, ValueError, KeyError, RuntimeError):
        pass
    raise InputError(
        f"{where}: a segmentation is neither polygons of three points or more, nor run lengths. "
        f"Correct it. {by_boxes}"
    )
