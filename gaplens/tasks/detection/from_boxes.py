"""The boxes of a detector that gaplens ran, in the terms of the annotations."""

from collections.abc import Mapping, Sequence

from embeddings.models.outputs import Boxes
from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, FoundBoxes
from gaplens.models.shared.label_maps import map_classes
from gaplens.tasks.detection.coco.views import annotated_view
from gaplens.tasks.detection.match_rows import coco_catalog, matched_results
from gaplens.tasks.scoring import Results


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
