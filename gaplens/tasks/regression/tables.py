"""The tables that dbt reads for regression. They are empty in an audit of any other task."""

import pyarrow as pa

from gaplens.tasks.tables import Source

TRUE_NUMBERS = Source(
    "true_numbers",
    "One row per catalog row, with its true value.",
    {"catalog_row": pa.int64(), "truth": pa.float64()},
)
PREDICTED_NUMBERS = Source(
    "predicted_numbers",
    "The number that each model predicts for each image.",
    {"predicted": pa.float64()},
)
