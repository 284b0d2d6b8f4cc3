"""A COCO catalog's boxes and photos, written for dbt."""

import pyarrow as pa

from gaplens.tasks.detection.coco.fields import object_size
from gaplens.tasks.detection.coco.joins import file_name
from gaplens.tasks.detection.coco.tables import Scenes, photo_unit
from gaplens.tasks.detection.tables import ANNOTATED_PHOTOS, ANNOTATIONS


def annotated_tables(rows: pa.Table, scenes: Scenes, dimensions: list[str]) -> dict[str, pa.Table]:
    """`dimensions` are those in which a photo has a level of its own."""
    truth, annotations = scenes.truth, scenes.annotations
    objects = {
        "catalog_row": range(len(annotations)),
        "photo_id": [each.image_id for each in annotations],
        "box": [each.box for each in annotations],
        "size": list(map(object_size, annotations)),
    }
    usable = rows[len(annotations) :].filter(rows["is_usable"][len(annotations) :])
    id_by_unit = {photo_unit(image_id): image_id for image_id in truth.images}
    ids = [id_by_unit[unit] for unit in usable["image_id"].to_pylist()]
    # False detections cannot be counted against only some of a photo's objects.
    dimensions = [] if scenes.picks_objects else ["overall", *dimensions]
    photos = {
        "catalog_row": usable["catalog_row"],
        "unit_id": usable["image_id"],
        "photo_id": ids,
        "file_name": [file_name(truth, image_id) for image_id in ids],
        "cluster": usable["cluster"],
        "dimensions": [dimensions] * len(ids),
    }
    return {
        "annotations": pa.table(objects, pa.schema(ANNOTATIONS.columns)),
        "annotated_photos": pa.table(photos, pa.schema(ANNOTATED_PHOTOS.columns)),
    }
