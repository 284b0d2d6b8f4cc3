"""Annotated boxes that are not in COCO's form."""

from collections.abc import Iterator

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError, counted, for_example
from gaplens.tasks.detection.coco.truth import BOX_FORM, Annotation, Truth

LARGEST_FRACTION = 1.5  # an unclipped box may reach past the photo's edge


def check_boxes(truth: Truth) -> None:
    """Raises if the boxes seem to be fractions of the photo, or pairs of corners."""
    boxes = [(each, each.box) for each in truth.annotations if each.box and not each.fault]
    if not boxes:
        return
    if all(max(box) <= LARGEST_FRACTION for _, box in boxes):
        raise _misread(truth, boxes[0][0], "fractions of the photo")
    if all(width >= x and height >= y for _, (x, y, width, height) in boxes):
        as_corners = [each for each, box in boxes if _fits_only_as_corners(truth, each, box)]
        if 4 * len(as_corners) > len(boxes):
            raise _misread(truth, as_corners[0], "corners")


def box_notes(truth: Truth) -> Iterator[str]:
    sound = [each for each in truth.annotations if not each.fault]
    if flat := [each.object_id for each in sound if each.box and min(each.box[2:]) <= 0]:
        yield (
            f"No box can match the {counted(len(flat), 'annotation')} with no width or height. "
            f"As in COCO, they count as missed.{for_example(flat, 3)}"
        )
    if ignored := [a for a in truth.annotations if a.fields.get("ignore") and not a.is_crowd]:
        yield (
            f"As in COCO, `ignore` has no effect on the {counted(len(ignored), 'annotation')} "
            "with it. To leave them out, list them in `exclude` under [dataset]."
        )


def _fits_only_as_corners(truth: Truth, annotation: Annotation, box: Box) -> bool:
    """Whether the photo's size or the stated area shows that the box is two corners."""
    x, y, right, bottom = box
    if (size := truth.size_of(annotation.image_id)) and right <= size[0] and bottom <= size[1]:
        return x + right > 1.1 * size[0] or y + bottom > 1.1 * size[1]
    return annotation.fields.get("area") == (right - x) * (bottom - y) != right * bottom


def _misread(truth: Truth, example: Annotation, form: str) -> InputError:
    return InputError(
        f"{truth.location}: the boxes look like {form}, as {example.fields['bbox']} of annotation "
        f"{example.object_id} does. {BOX_FORM}. Convert them."
    )
