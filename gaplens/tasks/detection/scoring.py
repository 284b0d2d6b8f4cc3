"""The outputs that a detection audit can judge."""

from collections import Counter

from gaplens.data.catalog import Catalog
from gaplens.models.outputs import FoundBoxes, ListedDetections
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.from_boxes import match_boxes
from gaplens.tasks.detection.from_file import match_file
from gaplens.tasks.detection.matching import MOST_DETECTIONS
from gaplens.tasks.detection.tables import ANNOTATED_PHOTOS, ANNOTATIONS, DETECTIONS, MATCHES
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Scoring


def _distorted_metrics(catalog: Catalog) -> list[str]:
    """If a photo has more objects of a category than COCO counts detections, even a perfect
    detector loses AP. A gap in AP may then only show which group's photos are crowded."""
    assert isinstance(catalog, CocoCatalog)
    objects = (each for each in catalog.truth.annotations if not each.is_crowd)
    counts = Counter((each.image_id, each.topic) for each in objects)
    return ["ap"] if max(counts.values(), default=0) > MOST_DETECTIONS else []


SCORING = Scoring(
    {
        **FOR_ANY_TASK,
        ListedDetections: Matcher(match_file, [MATCHES, DETECTIONS]),
        FoundBoxes: Matcher(match_boxes, [MATCHES, DETECTIONS]),
    },
    catalog_tables=[ANNOTATIONS, ANNOTATED_PHOTOS],
    distorted_metrics=_distorted_metrics,
)
