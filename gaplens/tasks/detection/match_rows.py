"""One model's detections, matched to all of a photo's objects before any grouping."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.models.job import Job
from gaplens.models.outputs import Detection
from gaplens.models.shared.thresholds import require_probability_threshold
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.coco.tables import photo_unit
from gaplens.tasks.detection.coco.truth import Annotation
from gaplens.tasks.detection.masks import encode_masks
from gaplens.tasks.detection.matching import IOU_THRESHOLDS, Matches, match
from gaplens.tasks.detection.misreadings import check_categories, check_detections
from gaplens.tasks.detection.rules import can_be_false, cap_of
from gaplens.tasks.detection.tables import DETECTIONS, MATCHES
from gaplens.tasks.scoring import Results


def coco_catalog(job: Job) -> CocoCatalog:
    assert isinstance(job.catalog, CocoCatalog)
    return job.catalog


def matched_results(
    job: Job,
    given: Sequence[Detection],
    topics: Mapping[str, Sequence[str]],
    where: str,
    notes: Sequence[str],
    is_mapped: bool,
    by_masks: bool = False,
) -> Results:
    """`given` have the model's labels, and each is tried as every one of its label's `topics`.

    `where` names the detections in messages. `is_mapped` says that a label map or the model's
    class names chose the topics. `notes` are the caller's, and follow this function's.
    """
    truth, model = coco_catalog(job).truth, job.model
    if isinstance(model.threshold, dict):
        raise InputError(f"{job.section} threshold: a detector's is a score, or a file of them.")
    if all(0 <= each.score <= 1 for each in given):
        require_probability_threshold(job)
    elif model.threshold is None:
        raise InputError(
            f"{where} has scores outside 0 to 1. Set the `threshold` from which a detection counts "
            f"under {job.section}."
        )
    annotations = [each for each in truth.annotations if not each.fault]
    # A label with no topic gets a blank one. It still takes its place under LVIS's cap.
    choices = [topics.get(each.topic) or [""] for each in given]
    copies = [
        Detection(each.image_id, topic, *each[2:])
        for each, own in zip(given, choices, strict=True)
        for topic in own
    ]
    check_detections(truth, annotations, copies, where)
    if not (is_mapped or job.is_repeated):
        check_categories(annotations, copies, [each.topic for each in given], where)
    detections, masks = [each for each in copies if each.topic], list[object]()
    has_topic = np.array([bool(each.topic) for each in copies], bool)
    numbers = np.repeat(np.arange(len(given)), list(map(len, choices)))[has_topic]
    is_capped = cap_of(truth).leaves_out(copies)[has_topic]
    if given and not (detections or job.is_repeated):
        raise InputError(
            f"{where} has no detection of an annotated category: {some(job.catalog.topics)}. Say "
            f"which of its classes mean those in a `label_map` under {job.section}."
        )
    if by_masks:
        masks, detections = encode_masks(truth, annotations, detections, where)
    matches = match(annotations, detections, masks)
    objects = _objects(annotations, detections, matches, is_capped)
    capped = {detections[at].image_id for at in np.flatnonzero(is_capped)}
    return {
        MATCHES: (objects, [*_notes(job, copies, capped), *notes]),
        DETECTIONS: (_ranked(job, annotations, detections, matches, is_capped, numbers), []),
    }


def _objects(
    annotations: Sequence[Annotation],
    detections: Sequence[Detection],
    matches: Matches,
    is_capped: NDArray[np.bool_],
) -> pa.Table:
    """For each annotation, its detection's IoU and score, and its recall over IoU thresholds."""
    partners, count = matches.partners, len(annotations)
    found = np.flatnonzero(partners[:, 0] >= 0)
    ious, scores = np.full((2, count), np.nan)
    ious[partners[found, 0]] = matches.ious[found]
    scores[partners[found, 0]] = [detections[at].score for at in found.tolist()]
    counted_in_ar = partners[~is_capped]
    recalls = np.bincount(counted_in_ar[counted_in_ar >= 0], minlength=count) / len(IOU_THRESHOLDS)
    columns = {
        "image_id": [each.object_id for each in annotations],
        "iou": pa.array(ious, from_pandas=True),
        "score": pa.array(scores, from_pandas=True),
        "recall": recalls,
    }
    return pa.table(columns)


def _ranked(
    job: Job,
    annotations: Sequence[Annotation],
    detections: Sequence[Detection],
    matches: Matches,
    is_capped: NDArray[np.bool_],
    numbers: NDArray[np.int_],
) -> pa.Table:
    """The detections in falling order of score, with whether each is a hit at each IoU threshold.

    One that matches a crowd region or an excluded object is neither right nor wrong. Nor is a miss
    that LVIS ignores, or one whose box has a match as another topic. Such copies share a number.
    """
    truth = coco_catalog(job).truth
    order = {key: at for at, key in enumerate(truth.images)}
    ranked = sorted(
        range(len(detections)),
        key=lambda at: (-detections[at].score, order[detections[at].image_id]),
    )
    is_capped = is_capped[ranked]
    usable = set(job.catalog.usable_units["image_id"].to_pylist())
    is_ignored = np.array([each.object_id not in usable for each in annotations] + [False])
    is_hit = matches.partners >= 0
    has_match = np.zeros((numbers.max(initial=0) + 1, len(IOU_THRESHOLDS)), bool)
    np.logical_or.at(has_match, numbers, is_hit)
    is_false = can_be_false(truth, detections)[:, None] & ~has_match[numbers]
    is_judged = np.where(is_hit, ~is_ignored[matches.partners], is_false)
    hits = pa.array(is_hit[ranked].ravel(), mask=~is_judged[ranked].ravel())
    columns = {
        "image_id": [photo_unit(detections[at].image_id) for at in ranked],
        "detection": numbers[ranked],
        "topic": [detections[at].topic for at in ranked],
        "score": [float(detections[at].score) for at in ranked],
        "place": pa.array(np.cumsum(~is_capped), mask=is_capped),
        "is_hit": pa.FixedSizeListArray.from_arrays(hits, len(IOU_THRESHOLDS)),
    }
    return pa.table(columns)


def _notes(job: Job, detections: Sequence[Detection], capped: set[str]) -> Iterator[str]:
    """`capped` are the photos with more detections than AP counts."""
    truth = coco_catalog(job).truth
    if others := sum(not each.topic for each in detections):
        left_out = f"{counted(others, 'detection')} of {job.name}"
        yield f"Left out, as of no annotated category: {left_out}."
    if capped:
        yield (
            f"AP and average recall keep to {cap_of(truth).words}, and {job.name} has more in "
            f"{counted(len(capped), 'photo')}. The detection rate and false detections use all."
        )
    seen = set(map(photo_unit, {each.image_id for each in detections}))
    annotated = {photo_unit(each.image_id) for each in truth.annotations}
    if bare := sorted(job.scope.shown_ids & annotated - seen):
        yield (
            f"{job.name} has no detection in {counted(len(bare), 'photo')} with objects. Those "
            "objects count as missed." + for_example((unit.partition("/")[2] for unit in bare), 3)
        )
