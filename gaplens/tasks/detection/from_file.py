"""The detections of a results file, checked against the COCO file and matched to it."""

from gaplens.base.errors import InputError, some
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, ListedDetections
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.match_rows import coco_catalog, matched_results
from gaplens.tasks.scoring import Results


def match_file(job: Job, output: ListedDetections) -> Results:
    """Masks are matched if both files have them, unless `iou_type` chooses."""
    truth, notes = coco_catalog(job).truth, [*output.notes]
    found = _with_topics(truth, output)
    has_boxes = all(each.box for each in found)
    if output.iou_type == "bbox" and not has_boxes:
        raise InputError(f"{output.location} has detections with no bbox. Remove `iou_type`.")
    has_masks = all(each.mask for each in found) and any(
        each.fields.get("segmentation") for each in truth.annotations
    )
    by_masks = output.iou_type == "segm" if output.iou_type else has_masks or not has_boxes
    if by_masks and has_boxes and not output.iou_type:
        notes.append(f'{job.name} is judged by its masks. `iou_type = "bbox"` judges its boxes.')
    return matched_results(job, found, output.location, notes, output.topics is not None, by_masks)


def _with_topics(truth: Truth, output: ListedDetections) -> list[Detection]:
    """Replaces each category id by its topic, which is blank if no annotation has it."""
    found, topics = [], truth.topics if output.topics is None else output.topics
    for number, (image_id, category, score, box, mask) in enumerate(output.detections, 1):
        if image_id not in truth.images:
            raise InputError(
                f"{output.location}: detection {number} has the image_id {image_id!r}, which "
                f"{truth.location} lacks. Its ids are {some(map(repr, truth.images), 3)}. Give the "
                "results for that file, with its ids."
            )
        if output.topics is None and category not in topics:
            known = (f"{key} ({each.get('name')})" for key, each in truth.categories.items())
            raise InputError(
                f"{output.location}: detection {number} has the category_id {category!r}, but the "
                f"catalog's are {some(known)}. Use those, or give the model a `label_map`: a file "
                "with the columns topic and class, which is the model's category_id."
            )
        found.append(Detection(image_id, topics.get(category) or "", score, box, mask))
    return found
