"""Is the data to blame? Each model's doubted labels and near duplicates."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gaplens.analysis import duplicates, suspects
from gaplens.analysis.collection import (
    Collection,
    read_collection,
    read_topic_vectors,
    rows_in_order,
)
from gaplens.analysis.neighbors import Index, build_index
from gaplens.analysis.per_model import stacked
from gaplens.models.model import WithImageVectors
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import Database


def review_tables(database: Database, audit: AuditPlan) -> dict[str, pa.Table]:
    doubted, copies = {}, {}
    for model in audit.models_with_image_vectors:
        images = read_collection(database, audit.home.model_file(model, "image_vectors"))
        index = build_index(images)
        doubted[model] = _doubted_labels(audit, model, images, index)
        copies[model] = duplicates.near_duplicates(images, index)
    return {
        "doubted_labels": stacked(suspects.SCHEMA, doubted),
        "near_duplicates": stacked(duplicates.SCHEMA, copies),
    }


def _doubted_labels(audit: AuditPlan, model: str, images: Collection, index: Index) -> pa.Table:
    if model in audit.models_with_vectors:
        path = audit.home.model_file(model, "prompts/default")
        return suspects.doubted_labels(images, index, read_topic_vectors(path, images.topics))
    blocks = audit.models(WithImageVectors)[model].topic_scores(audit, model, images.topics)
    if blocks is None or audit.is_multi_label:
        return suspects.SCHEMA.empty_table()
    # Scores are vectors whose axes are the topics. The neighbours still come from the index.
    scored = replace(images, vectors=rows_in_order(blocks, images.ids.to_pylist()))
    return suspects.doubted_labels(scored, index, np.eye(len(images.topics), dtype=np.float32))
