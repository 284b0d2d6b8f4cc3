"""The review of the data: the labels that each model doubts, and the near duplicates it sees."""

from collections.abc import Iterable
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
from gaplens.models.job import Job
from gaplens.models.outputs import Cosines
from gaplens.warehouse import Database


def review_tables(database: Database, jobs: Iterable[Job]) -> dict[str, pa.Table]:
    """`jobs` are those of the models that have image vectors."""
    doubted, copies = {}, {}
    for job in jobs:
        images = read_collection(database, job.file("image_vectors"))
        index = build_index(images)
        doubted[job.name] = _doubted_labels(job, images, index)
        copies[job.name] = duplicates.near_duplicates(images, index)
    return {
        "doubted_labels": stacked(suspects.SCHEMA, doubted),
        "near_duplicates": stacked(duplicates.SCHEMA, copies),
    }


def _doubted_labels(job: Job, images: Collection, index: Index) -> pa.Table:
    if Cosines in job.model.gives:
        topics = read_topic_vectors(job.file("prompts/default"), images.topics)
        return suspects.doubted_labels(images, index, topics)
    blocks = job.model.topic_scores(job, images.topics)
    if blocks is None or not job.scope.are_labels_exclusive:
        return suspects.SCHEMA.empty_table()
    # Treat an image's scores as a vector with one axis for each topic, so that the topics' own
    # vectors are the identity matrix. The neighbours still come from the image vectors.
    scored = replace(images, vectors=rows_in_order(blocks, images.ids.to_pylist()))
    return suspects.doubted_labels(scored, index, np.eye(len(images.topics), dtype=np.float32))
