"""COCO's matching of detections to annotations, on the IoUs that faster-coco-eval computes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaplens.base.iterables import grouped
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import Annotation

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)


class Overlap(NamedTuple):
    at: int  # the detection's place in its list
    to: int  # the annotation's
    iou: float


class Matches(NamedTuple):
    partners: NDArray[np.int32]  # by detection and IoU threshold: an annotation's place, or -1
    ious: NDArray[np.float64]  # with the partner at the lowest threshold


def match(
    annotations: Sequence[Annotation], detections: Sequence[Detection], masks: Sequence[Any] = ()
) -> Matches:
    """At each IoU threshold, each detection takes its first overlap whose annotation is still free.
    A crowd region is always free. Detections past a cap change no match of those before it."""
    partners = np.full((len(detections), len(IOU_THRESHOLDS)), -1, np.int32)
    ious, pairs = np.full(len(detections), np.nan), overlaps(annotations, detections, masks)
    for step, least in enumerate(IOU_THRESHOLDS.tolist()):
        chosen, taken = dict[int, int](), set[int]()
        for at, to, iou in pairs:
            if iou >= least and at not in chosen and to not in taken:
                chosen[at] = to
                if not annotations[to].is_crowd:
                    taken.add(to)
                if step == 0:
                    ious[at] = iou
        partners[list(chosen), step] = list(chosen.values())
    return Matches(partners, ious)


def overlaps(
    annotations: Sequence[Annotation], detections: Sequence[Detection], masks: Sequence[Any] = ()
) -> list[Overlap]:
    """The pairs of one photo and category that reach the lowest IoU threshold: by masks if `masks`
    has the annotations' masks, and else by boxes.

    They come in COCO's order of choice: the higher score, then objects before crowd regions, then
    the higher IoU, and then the later annotation.
    """
    from faster_coco_eval import mask

    objects = grouped(((each.image_id, each.topic), at) for at, each in enumerate(annotations))
    pairs = []
    for cell, found in grouped((each[:2], at) for at, each in enumerate(detections)).items():
        if not (meant := objects.get(cell)):
            continue
        found.sort(key=lambda at: -detections[at].score)
        shapes: Any = [detections[at].mask if masks else detections[at].box for at in found]
        truths: Any = [masks[to] if masks else annotations[to].box for to in meant]
        if not masks:
            shapes, truths = np.array(shapes, float), np.array(truths, float)
        crowds = [int(annotations[to].is_crowd) for to in meant]
        ious = np.asarray(mask.iou(shapes, truths, crowds))
        rows, columns = np.nonzero(ious >= IOU_THRESHOLDS[0])
        near = zip(rows.tolist(), columns.tolist(), ious[rows, columns].tolist(), strict=True)
        for row, column, iou in sorted(near, key=lambda p: (p[0], crowds[p[1]], -p[2], -p[1])):
            pairs.append(Overlap(found[row], meant[column], iou))
    return pairs
