"""Where LVIS's rules differ from COCO's: which detections count in AP, and which can be false."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaplens.base.iterables import grouped
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import Annotation, Truth


class Cap(NamedTuple):
    """How many of a photo's detections count in AP and average recall."""

    most: int
    is_by_category: bool
    words: str

    def pool(self, each: Annotation | Detection) -> tuple[str, str | None]:
        return each.image_id, each.topic if self.is_by_category else None

    def leaves_out(self, detections: Sequence[Detection]) -> NDArray[np.bool_]:
        is_capped = np.zeros(len(detections), bool)
        for found in grouped((self.pool(each), at) for at, each in enumerate(detections)).values():
            if len(found) > self.most:
                is_capped[sorted(found, key=lambda at: -detections[at].score)[self.most :]] = True
        return is_capped


def cap_of(truth: Truth) -> Cap:
    if truth.verified is None:
        return Cap(100, True, "COCO's cap of 100 detections per photo and category")
    return Cap(300, False, "LVIS's cap of 300 detections per photo")


def can_be_false(truth: Truth, detections: Sequence[Detection]) -> NDArray[np.bool_]:
    """In LVIS, a detection with no match may show an object that nobody annotated."""
    verified = truth.verified
    return np.array([verified is None or each[:2] in verified for each in detections], bool)
