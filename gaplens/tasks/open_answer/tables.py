"""The table that dbt reads for open answers. It is empty in an audit of any other task."""

import pyarrow as pa

from gaplens.tasks.tables import Source

GIVEN_QUESTIONS = Source(
    "given_questions",
    "One row per open question, with the answers that count as right.",
    {"image_id": pa.string(), "question": pa.string(), "reference_answers": pa.list_(pa.string())},
)
