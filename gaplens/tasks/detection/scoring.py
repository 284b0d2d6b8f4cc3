"""The outputs that a detection audit can judge: a file of results, or boxes found here."""

from collections import Counter
from collections.abc import Mapping, Sequence

from embeddings.models.outputs import Boxes
from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.data.catalog import Catalog
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, FoundBoxes, ListedDetections
from gaplens.models.shared.label_maps import map_classes
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.coco.views import annotated_view
from gaplens.tasks.detection.match_rows import coco_catalog, matched_results
from gaplens.tasks.detection.matching import MOST_DETECTIONS
from gaplens.tasks.detection.tables import ANNOTATED_PHOTOS, ANNOTATIONS, DETECTIONS, MATCHES
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Results, Scoring


def _distorted_metrics(catalog: Catalog) -> list[str]:
    """If a photo has more objects of a category than COCO counts detections, even a perfect
    detector loses AP. A gap in AP may then only show which group's photos are crowded."""
    assert isinstance(catalog, CocoCatalog)
    objects = (each for each in catalog.truth.annotations if not each.is_crowd)
    counts = Counter((each.image_id, each.topic) for each in objects)
    return ["ap"] if max(counts.values(), default=0) > MOST_DETECTIONS else []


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


def match_boxes(job: Job, output: FoundBoxes) -> Results:
    """Moves the boxes into the frame that the photo was annotated in, and then matches them."""
    truth, is_upright = coco_catalog(job).truth, job.embedding.exif_orientation
    topics, notes = _topics(job, output.by_photo, output.classes)
    detections, assumed = [], []
    for unit, found in output.by_photo.items():
        key = unit.partition("/")[2]
        view = annotated_view(found.frame, truth.size_of(key), truth.boxes.get(key, []), is_upright)
        if view.is_assumed:
            assumed.append(key)
        for label, (x, y, width, height, score) in zip(
            found.labels, found.values.tolist(), strict=True
        ):
            box = found.frame.moved((x, y, width, height), is_upright, found.size, *view[:2])
            detections += [Detection(key, topic, score, box) for topic in topics.get(label, [""])]
    if assumed:
        taken = "upright" if is_upright else "as stored"
        notes.append(
            f"EXIF turns {counted(len(assumed), 'photo')}, and the "
            f"COCO file does not show which way they were annotated. They are taken {taken}: "
            "`exif_orientation` under [embedding] decides." + for_example(assumed, 3)
        )
    return matched_results(job, detections, job.name, notes, is_mapped=True)


def _topics(
    job: Job, outputs: Mapping[str, Boxes], stated: Sequence[str] | None
) -> tuple[dict[str, list[str]], list[str]]:
    """The topics that each of the model's labels counts as, by name or by number; and notes."""
    given = sorted({label for each in outputs.values() for label in each.labels})
    classes = stated or given
    mapped = map_classes(job, classes, bool(stated), is_whole=bool(stated))
    topics: dict[str, list[str]] = {}
    for topic, places in mapped.by_topic.items():
        for at in places:
            for label in {classes[at], str(at)} if stated else [classes[at]]:
                topics[label] = [*dict.fromkeys([*topics.get(label, []), topic])]
    if given and not topics:
        raise InputError(
            f"{job.name} gives {some(map(repr, given))}, but the categories are "
            f"{some(map(repr, job.catalog.topics))}. Return those names; or, under "
            f"{job.section}, list its `classes` or give a `label_map`."
        )
    return topics, list(mapped.notes)


SCORING = Scoring(
    {
        **FOR_ANY_TASK,
        ListedDetections: Matcher(match_file, [MATCHES, DETECTIONS]),
        FoundBoxes: Matcher(match_boxes, [MATCHES, DETECTIONS]),
    },
    catalog_tables=[ANNOTATIONS, ANNOTATED_PHOTOS],
    distorted_metrics=_distorted_metrics,
)
