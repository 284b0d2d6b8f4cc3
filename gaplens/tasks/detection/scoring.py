"""The outputs that a detection audit can judge: a file of results, or boxes found here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from embeddings.models.outputs import Boxes
from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.data.catalog import Catalog
from gaplens.data.files import as_text
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, FoundBoxes, ListedDetections
from gaplens.models.shared.label_maps import map_classes
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.coco.views import annotated_view
from gaplens.tasks.detection.match_rows import coco_catalog, matched_results
from gaplens.tasks.detection.result_categories import find_topics
from gaplens.tasks.detection.result_photos import find_photos
from gaplens.tasks.detection.rules import cap_of
from gaplens.tasks.detection.tables import ANNOTATED_PHOTOS, ANNOTATIONS, DETECTIONS, MATCHES
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Results, Scoring


def _distorted_metrics(catalog: Catalog) -> list[str]:
    """If a photo has more objects than the cap counts detections, even a perfect
    detector loses AP. A gap in AP may then only show which group's photos are crowded."""
    assert isinstance(catalog, CocoCatalog)
    cap = cap_of(catalog.truth)
    counts = Counter(cap.pool(each) for each in catalog.truth.annotations if not each.is_crowd)
    return ["ap"] if max(counts.values(), default=0) > cap.most else []


def match_file(job: Job, output: ListedDetections) -> Results:
    """Masks are matched if both files have them, unless `iou_type` chooses."""
    truth = coco_catalog(job).truth
    found, topics, notes = _identified(job, output)
    has_boxes = all(each.box for each in found)
    if output.iou_type == "bbox" and not has_boxes:
        raise InputError(f"{output.location} has detections with no bbox. Remove `iou_type`.")
    has_masks = all(each.mask for each in found) and any(
        each.fields.get("segmentation") for each in truth.annotations
    )
    by_masks = output.iou_type == "segm" if output.iou_type else has_masks or not has_boxes
    if by_masks and has_boxes and not output.iou_type:
        notes.append(f'{job.name} is judged by its masks. `iou_type = "bbox"` judges its boxes.')
    is_mapped = job.model.read_label_map(job) is not None
    return matched_results(job, found, topics, output.location, notes, is_mapped, by_masks)


def _identified(
    job: Job, output: ListedDetections
) -> tuple[list[Detection], dict[str, list[str]], list[str]]:
    """The detections with the catalog's image ids and a label such as `car (3)` for a topic; the
    topics of each label; and notes."""
    truth, labels = coco_catalog(job).truth, {}
    for each in {*output.categories}:
        name = each.name or as_text(truth.categories.get(each.id, {}).get("name"))
        labels[each] = f"{name} ({each.id})"
    image_ids, notes = find_photos(truth, output, job.name)
    found = [
        Detection(key, labels[category], *each[2:])
        for key, category, each in zip(image_ids, output.categories, output.detections, strict=True)
    ]
    topics, more = find_topics(job, truth, replace(output, detections=found))
    return found, {labels[each]: topics[each] for each in topics}, [*notes, *more]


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
            detections.append(Detection(key, label, score, box))
    if assumed:
        taken = "upright" if is_upright else "as stored"
        notes.append(
            f"EXIF turns {counted(len(assumed), 'photo')}, and the "
            f"COCO file does not show which way they were annotated. They are taken {taken}: "
            "`exif_orientation` under [embedding] decides." + for_example(assumed, 3)
        )
    return matched_results(job, detections, topics, job.name, notes, is_mapped=True)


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
    if given and not (topics or job.is_repeated):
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
