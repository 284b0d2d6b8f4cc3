"""The tables that dbt reads for detection. They are empty in an audit of any other task."""

import pyarrow as pa

from gaplens.tasks.tables import Source

ANNOTATIONS = Source(
    "annotations",
    "One row per annotation of a COCO file, with its box.",
    {
        "catalog_row": pa.int64(),
        "photo_id": pa.string(),
        "box": pa.list_(pa.float64()),
        "size": pa.float64(),
    },
)
ANNOTATED_PHOTOS = Source(
    "annotated_photos",
    "One row per photo of a COCO file.",
    {
        "catalog_row": pa.int64(),
        **dict.fromkeys(["unit_id", "photo_id", "file_name", "cluster"], pa.string()),
        "dimensions": pa.list_(pa.string()),
        "sample_weight": pa.float64(),
    },
)
MATCHES = Source(
    "matches",
    "The detection that each detector has for each annotation, by COCO's rules.",
    dict.fromkeys(["iou", "score", "recall"], pa.float64()),
)
DETECTIONS = Source(
    "ranked_detections",
    "Each detector's detections by score, and whether each has a match.",
    {
        "detection": pa.int64(),
        "topic": pa.string(),
        "score": pa.float64(),
        "place": pa.int64(),
        "is_hit": pa.list_(pa.bool_()),
    },
)
