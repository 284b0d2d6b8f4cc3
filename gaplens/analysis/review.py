"""Is the data to blame? Each model's doubted labels and near duplicates."""

import pyarrow as pa

from gaplens.analysis import duplicates, suspects
from gaplens.analysis.collection import read_collection, read_topic_vectors
from gaplens.analysis.neighbors import build_index
from gaplens.analysis.per_model import stacked
from gaplens.home import Home
from gaplens.warehouse import Database


def review_tables(database: Database, home: Home, models: list[str]) -> dict[str, pa.Table]:
    doubted, copies = {}, {}
    for model in models:
        doubted[model], copies[model] = _review(database, home, model)
    return {
        "doubted_labels": stacked(suspects.SCHEMA, doubted),
        "near_duplicates": stacked(duplicates.SCHEMA, copies),
    }


def _review(database: Database, home: Home, model: str) -> tuple[pa.Table, pa.Table]:
    images = read_collection(database, home.model_file(model, "image_vectors"))
    topic_vectors = read_topic_vectors(home.model_file(model, "prompts/default"), images.topics)
    index = build_index(images)
    doubted = suspects.doubted_labels(images, index, topic_vectors)
    return doubted, duplicates.near_duplicates(images, index)
