"""The tables of segmentation. They are empty in an audit of any other task."""

import pyarrow as pa

from gaplens.tasks.tables import Source

TRUE_SIZES = Source(
    "true_sizes",
    "One row per catalog row and class, with the class's area or volume in the true mask.",
    {"catalog_row": pa.int64(), "topic": pa.string(), "size": pa.float64()},
)
MASK_SCORES = Source(
    "mask_scores",
    "Each model's Dice score and other metrics, for each image and class that is in either mask.",
    {"topic": pa.string(), "metric": pa.string(), "value": pa.float64()},
)
# Only the report reads this one. It also shows that a model has a result for an image in which
# neither mask has a class.
PREDICTED_MASKS = Source(
    "predicted_masks",
    "Where each predicted mask is stored, and how it is read.",
    {
        "location": pa.string(),
        "column": pa.string(),
        "row": pa.int64(),
        "frame": pa.list_(pa.int64()),
        "is_upright": pa.bool_(),
        "own_numbers": pa.dictionary(pa.int32(), pa.string()),  # a JSON list
    },
)
