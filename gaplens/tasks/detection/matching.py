"""COCO's matching of detections to annotations, done by faster-coco-eval."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings.photos.frames import Box
from gaplens.base.iterables import grouped
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import Annotation

MOST_DETECTIONS = 100  # of one category in one photo that count in COCO's AP and AR
IOU_THRESHOLDS = 10  # from 0.5 to 0.95
_BATCH = 2_000


class Matches(NamedTuple):
    is_capped: NDArray[np.bool_]  # by detection: whether AP and AR leave it out
    partners: NDArray[np.int32]  # by detection and IoU threshold: an annotation's place, or -1
    ious: NDArray[np.float64]  # with the partner at the lowest threshold


def match(
    annotations: Sequence[Annotation], detections: Sequence[Detection], masks: Sequence[Any] = ()
) -> Matches:
    """Matches by masks if `masks` has the annotations' masks, and else by boxes.

    Detections choose in order of score, so those past COCO's cap change no match of the others.
    """
    objects = grouped(((each.image_id, each.topic), at) for at, each in enumerate(annotations))
    ranked = {
        cell: sorted(found, key=lambda at: -detections[at].score)
        for cell, found in grouped((each[:2], at) for at, each in enumerate(detections)).items()
    }
    partners = np.full((len(detections), IOU_THRESHOLDS), -1, np.int32)
    ious = np.full(len(detections), np.nan)
    cells = [cell for cell in ranked if cell in objects]
    for start in range(0, len(cells), _BATCH):
        batch = cells[start : start + _BATCH]
        truths = [
            {"id": at + 1, "image_id": number, "iscrowd": int(annotations[at].is_crowd)}
            | _shape(annotations[at].box, masks[at] if masks else None)
            for number, cell in enumerate(batch)
            for at in objects[cell]
        ]
        guesses = [
            {"id": at + 1, "image_id": number, "score": detections[at].score}
            | _shape(detections[at].box, detections[at].mask if masks else None)
            for number, cell in enumerate(batch)
            for at in ranked[cell]
        ]
        for cell, (ids, overlaps) in zip(batch, _evaluate(truths, guesses), strict=True):
            rows = ranked[cell]
            partners[rows] = np.reshape(ids, (IOU_THRESHOLDS, -1)).T - 1
            columns = np.searchsorted(objects[cell], partners[rows, 0])
            ious[rows] = overlaps[np.arange(len(rows)), columns]
    ious[partners[:, 0] < 0] = np.nan
    is_capped = np.zeros(len(detections), bool)
    is_capped[[at for found in ranked.values() for at in found[MOST_DETECTIONS:]]] = True
    return Matches(is_capped, partners, ious)


def _shape(box: Box | None, mask: Any) -> dict[str, Any]:
    """The fields that describe a shape. The area is a dummy within the range that is evaluated."""
    shape = {"segmentation": mask} if mask else {"bbox": list(box or ())}
    return {"category_id": 1, "area": 1.0, **shape}


def _evaluate(
    truths: list[dict[str, Any]], guesses: list[dict[str, Any]]
) -> Iterator[tuple[list[int], NDArray[np.float64]]]:
    """Yields the matched ids and the IoUs of each image. Here an "image" is one category in one
    photo, so that the library spends no time on categories that a photo lacks."""
    from faster_coco_eval import COCO, COCOeval_faster

    sizes = {each["image_id"]: each.get("segmentation", {}).get("size", (0, 0)) for each in truths}
    images = [
        {"id": key, "height": height, "width": width} for key, (height, width) in sizes.items()
    ]
    truth, found = (
        COCO({"images": images, "categories": [{"id": 1}], "annotations": each})
        for each in (truths, guesses)
    )
    kind: Any = "segm" if "segmentation" in truths[0] else "bbox"
    evaluation = COCOeval_faster(truth, found, kind, separate_eval=True)
    evaluation.params.areaRng = evaluation.params.areaRng[:1]
    evaluation.params.maxDets = [len(guesses)]
    evaluation.evaluate()
    # The library shows the matches at each threshold only in the state that it pickles.
    for number, image in enumerate(evaluation._evalImgs_cpp):
        yield image.__getstate__()[0], np.asarray(evaluation.ious[number, 1])
