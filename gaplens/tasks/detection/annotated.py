"""A COCO catalog's boxes and photos, written for dbt. Other catalogs have none."""

from collections import Counter

import pyarrow as pa

from gaplens.data import Catalog
from gaplens.tasks.detection.coco.fields import object_size
from gaplens.tasks.detection.coco.joins import file_name
from gaplens.tasks.detection.coco.tables import photo_unit
from gaplens.tasks.detection.matching import MOST_DETECTIONS

_ANNOTATIONS = pa.schema(
    {
        "catalog_row": pa.int64(),
        "photo_id": pa.string(),
        "box": pa.list_(pa.float64()),
        "size": pa.float64(),
    }
)
_PHOTOS = pa.schema(
    {
        "catalog_row": pa.int64(),
        **dict.fromkeys(["unit_id", "photo_id", "file_name", "cluster"], pa.string()),
        "dimensions": pa.list_(pa.string()),
    }
)


def distorted_metrics(catalog: Catalog) -> list[str]:
    """Where a photo has more objects of a category than COCO counts detections, even a perfect
    detector loses AP. A gap in it may then only say which group's photos are crowded."""
    annotations = catalog.truth.annotations if catalog.scenes else []
    counts = Counter((each.image_id, each.topic) for each in annotations if not each.is_crowd)
    return ["ap"] if max(counts.values(), default=0) > MOST_DETECTIONS else []


def annotated_tables(catalog: Catalog) -> dict[str, pa.Table]:
    annotations, photos = [], []
    if catalog.scenes:
        truth = catalog.truth
        for at, entry in enumerate(catalog.entries):
            each = truth.annotations[entry.file_row - 1]
            annotations.append([at, each.image_id, each.box, object_size(each)])
        # False detections cannot be set against a part of the objects.
        dimensions = [] if catalog.scenes.picks_objects else ["overall", *catalog.photo_dimensions]
        keys = {photo_unit(key): key for key in truth.images}
        for at, entry in enumerate(catalog.photo_entries, len(catalog.entries)):
            if entry.is_usable:
                key = keys[entry.image_id]
                photos.append(
                    [at, entry.image_id, key, file_name(truth, key), entry.place, dimensions]
                )
    return {
        name: pa.table([*map(list, zip(*rows, strict=True))] or [[]] * len(schema), schema=schema)
        for name, rows, schema in [
            ("annotations", annotations, _ANNOTATIONS),
            ("annotated_photos", photos, _PHOTOS),
        ]
    }
