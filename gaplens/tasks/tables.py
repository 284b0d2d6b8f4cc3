"""The tables in which dbt takes models' results. A task may add its own to these."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(eq=False)
class Source:
    """A Parquet file that Python writes and dbt reads."""

    name: str  # of the dbt source, and of the Dagster asset
    description: str
    columns: dict[str, pa.DataType]  # in a table of results, these follow model and image_id


SCORES = Source(
    "imported_scores",
    "The scores of models that were given as one score per image.",
    {"score": pa.float64()},
)
PREDICTIONS = Source(
    "imported_predictions",
    "The labels of models that were given as one prediction per image.",
    {"predicted": pa.string(), "is_among_topics": pa.bool_(), "is_among_classes": pa.bool_()},
)
PROBABILITIES = Source(
    "probabilities",
    "Each topic's probability, or other score, from the models that give no vectors.",
    {"topic": pa.string(), "score": pa.float64(), "is_probability": pa.bool_()},
)
CLASS_RANKS = Source(
    "class_ranks",
    "Each image's best label among all classes, for the models that have others than the topics.",
    dict.fromkeys(["label_rank", "tied_classes", "tied_labels", "classes"], pa.int64()),
)
OUTCOMES = Source(
    "imported_outcomes",
    "The values of the user's own metrics, one row per model, image, metric and any label.",
    {
        "topic": pa.string(),
        "metric": pa.string(),
        "value": pa.float64(),
        "direction": pa.string(),
        "position": pa.int64(),
    },
)
ANSWERS = Source(
    "answers",
    "Each answer to a multiple-choice or open question, or the category and reason of its lack.",
    dict.fromkeys(["answer", "predicted", "category", "reason"], pa.string())
    | {"probabilities": pa.list_(pa.struct({"topic": pa.string(), "probability": pa.float64()}))},
)
SHARED_RESULTS = [SCORES, PREDICTIONS, PROBABILITIES, CLASS_RANKS, OUTCOMES, ANSWERS]
