"""One model's detections, matched to all of a photo's objects before any grouping."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.models.job import Job
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.coco.tables import photo_unit
from gaplens.tasks.detection.coco.truth import Annotation
from gaplens.tasks.detection.masks import encode_masks
from gaplens.tasks.detection.matching import (
    IOU_THRESHOLDS,
    MOST_DETECTIONS,
    Matches,
    match,
)
from gaplens.tasks.detection.misreadings import check_detections
from gaplens.tasks.detection.tables import DETECTIONS, MATCHES
from gaplens.tasks.scoring import Results


def coco_catalog(job: Job) -> CocoCatalog:
    assert isinstance(job.catalog, CocoCatalog)
    return job.catalog


def matched_results(
    job: Job,
    given: Sequence[Detection],
    where: str,
    notes: Sequence[str],
    is_mapped: bool,
    by_masks: bool = False,
) -> Results:
    """`where` names the detections in messages. `is_mapped` says that a label map or the model's
    class names chose their categories. `notes` are the caller's, and follow this function's."""
    truth, model = coco_catalog(job).truth, job.model
    if isinstance(model.threshold, dict):
        raise InputError(f"{job.section} threshold: a detector's is a score, or a file of them.")
    if model.threshold is None and any(not 0 <= each.score <= 1 for each in given):
        raise InputError(
            f"{where} has scores outside 0 to 1. Set the `threshold` from which a detection counts "
            f"under {job.section}."
        )
    annotations = [each for each in truth.annotations if not each.fault]
    check_detections(truth, annotations, given, where, is_mapped)
    detections, masks = [each for each in given if each.topic], list[object]()
    if given and not detections:
        raise InputError(
            f"{where} has no detection of an annotated category: {some(job.catalog.topics)}. Say "
            f"which of its classes mean those in a `label_map` under {job.section}."
        )
    if by_masks:
        masks, detections = encode_masks(truth, annotations, detections, where)
    matches = match(annotations, detections, masks)
    return {
        MATCHES: (_objects(annotations, detections, matches), [*_notes(job, given), *notes]),
        DETECTIONS: (_ranked(job, annotations, detections, matches), []),
    }


def _objects(
    annotations: Sequence[Annotation], detections: Sequence[Detection], matches: Matches
) -> pa.Table:
    """For each annotation, its detection's IoU and score, and its recall over IoU thresholds."""
    partners, count = matches.partners, len(annotations)
    found = np.flatnonzero(partners[:, 0] >= 0)
    ious, scores = np.full((2, count), np.nan)
    ious[partners[found, 0]] = matches.ious[found]
    scores[partners[found, 0]] = [detections[at].score for at in found.tolist()]
    counted_in_ar = partners[~matches.is_capped]
    recalls = np.bincount(counted_in_ar[counted_in_ar >= 0], minlength=count) / IOU_THRESHOLDS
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
) -> pa.Table:
    """The detections in falling order of score, with whether each is a hit at each IoU threshold.
    One that matches a crowd region or an excluded object is neither right nor wrong."""
    order = {key: at for at, key in enumerate(coco_catalog(job).truth.images)}
    ranked = sorted(
        range(len(detections)),
        key=lambda at: (-detections[at].score, order[detections[at].image_id]),
    )
    is_capped = matches.is_capped[ranked]
    usable = set(job.catalog.usable_units["image_id"].to_pylist())
    is_ignored = np.array([each.object_id not in usable for each in annotations] + [False])
    partners = matches.partners[ranked].ravel()
    is_hit = pa.array(partners >= 0, mask=is_ignored[partners])
    columns = {
        "image_id": [photo_unit(detections[at].image_id) for at in ranked],
        "topic": [detections[at].topic for at in ranked],
        "score": [float(detections[at].score) for at in ranked],
        "place": pa.array(np.cumsum(~is_capped), mask=is_capped),
        "is_hit": pa.FixedSizeListArray.from_arrays(is_hit, IOU_THRESHOLDS),
    }
    return pa.table(columns)


def _notes(job: Job, detections: Sequence[Detection]) -> Iterator[str]:
    cells = Counter(each[:2] for each in detections)
    if others := sum(count for (_, topic), count in cells.items() if not topic):
        left_out = f"{counted(others, 'detection')} of {job.name}"
        yield f"Left out, as of no annotated category: {left_out}."
    if full := {key for (key, topic), count in cells.items() if topic and count > MOST_DETECTIONS}:
        yield (
            f"As in COCO, AP and average recall use a photo's best {MOST_DETECTIONS} detections of "
            f"a category, and {job.name} has more in {counted(len(full), 'photo')}. The detection "
            "rate and false detections use them all."
        )
    seen = {photo_unit(key) for key, _ in cells}
    annotated = {photo_unit(each.image_id) for each in coco_catalog(job).truth.annotations}
    if bare := sorted(job.scope.shown_ids & annotated - seen):
        yield (
            f"{job.name} has no detection in {counted(len(bare), 'photo')} with objects. Those "
            "objects count as missed." + for_example((unit.partition("/")[2] for unit in bare), 3)
        )
