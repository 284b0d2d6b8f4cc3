"""One model's detections, matched to all of a photo's objects before any grouping."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from gaplens.base.errors import InputError, counted, for_example, section_of, some
from gaplens.models.model import Thresholded
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import DETECTIONS, MATCHES, Results
from gaplens.tasks.detection.coco.tables import photo_unit
from gaplens.tasks.detection.coco.truth import Annotation
from gaplens.tasks.detection.masks import encode_masks
from gaplens.tasks.detection.matching import (
    IOU_THRESHOLDS,
    MOST_DETECTIONS,
    Detection,
    Matches,
    match,
)
from gaplens.tasks.detection.misreadings import check_detections


def matched_results(
    audit: AuditPlan,
    name: str,
    given: Sequence[Detection],
    where: str,
    is_mapped: bool,
    by_masks: bool = False,
) -> Results:
    """`where` names the detections in messages."""
    truth, model = audit.catalog.truth, audit.models(Thresholded)[name]
    if isinstance(model.threshold, dict):
        raise InputError(
            f"{section_of(name)} threshold: a detector's is a score, or a file of them."
        )
    if model.threshold is None and any(not 0 <= each.score <= 1 for each in given):
        raise InputError(
            f"{where} has scores outside 0 to 1. Set the `threshold` from which a detection counts "
            f"under {section_of(name)}."
        )
    annotations = [each for each in truth.annotations if not each.fault]
    check_detections(truth, annotations, given, where, is_mapped)
    detections, masks = [each for each in given if each.topic], list[object]()
    if given and not detections:
        raise InputError(
            f"{where} has no detection of an annotated category: {some(audit.catalog.topics)}. Say "
            f"which of its classes mean those in a `label_map` under {section_of(name)}."
        )
    if by_masks:
        masks, detections = encode_masks(truth, annotations, detections, where)
    matches = match(annotations, detections, masks)
    return {
        MATCHES: (_objects(annotations, detections, matches), [*_notes(audit, name, given)]),
        DETECTIONS: (_ranked(audit, annotations, detections, matches), []),
    }


def _objects(
    annotations: Sequence[Annotation], detections: Sequence[Detection], matches: Matches
) -> pa.Table:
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
    audit: AuditPlan,
    annotations: Sequence[Annotation],
    detections: Sequence[Detection],
    matches: Matches,
) -> pa.Table:
    """A detection of a crowd, or of an excluded object, is neither right nor wrong."""
    order = {key: at for at, key in enumerate(audit.catalog.truth.images)}
    ranked = sorted(
        range(len(detections)),
        key=lambda at: (-detections[at].score, order[detections[at].image_id]),
    )
    is_capped = matches.is_capped[ranked]
    usable = {entry.image_id for entry in audit.catalog.usable}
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


def _notes(audit: AuditPlan, name: str, detections: Sequence[Detection]) -> Iterator[str]:
    cells = Counter(each[:2] for each in detections)
    if others := sum(count for (_, topic), count in cells.items() if not topic):
        yield f"Left out, as of no annotated category: {counted(others, 'detection')} of {name}."
    if full := {key for (key, topic), count in cells.items() if topic and count > MOST_DETECTIONS}:
        yield (
            f"As in COCO, AP and average recall use a photo's best {MOST_DETECTIONS} detections of "
            f"a category, and {name} has more in {counted(len(full), 'photo')}. The detection rate "
            "and false detections use them all."
        )
    seen = {photo_unit(key) for key, _ in cells}
    peopled = {photo_unit(each.image_id) for each in audit.catalog.truth.annotations}
    if bare := sorted({e.image_id for e in audit.catalog.usable_photos} & peopled - seen):
        yield (
            f"{name} has no detection in {counted(len(bare), 'photo')} with objects. Those objects "
            "count as missed." + for_example((unit.partition("/")[2] for unit in bare), 3)
        )
