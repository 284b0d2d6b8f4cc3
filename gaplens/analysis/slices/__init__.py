"""Candidate slices from each model's image vectors. No result of any model is read here, so SQL
can test them on all the images."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from scipy import sparse

from embeddings.vectors.blocks import Matrix
from gaplens.analysis.collection import Collection, Indices, read_collection
from gaplens.analysis.duplicates import read_copies
from gaplens.analysis.folds import merged_clusters
from gaplens.analysis.per_model import stacked
from gaplens.analysis.slices.cells import SIZES, find_cells
from gaplens.analysis.slices.phrases import particular_phrases
from gaplens.analysis.slices.vocabulary import SMALLEST_SLICE, phrase_vectors
from gaplens.models.job import Job
from gaplens.warehouse import Database

CANDIDATES = pa.schema(
    {
        "candidate": pa.int32(),
        "images": pa.int64(),
        "clusters": pa.int64(),
        "overlapping": pa.list_(pa.int32()),
        "phrases": pa.list_(pa.string()),
    }
)
MEMBERS = pa.schema(
    {
        "image_id": pa.string(),
        "cluster_id": pa.int64(),
        "candidates": pa.list_(pa.int32()),
        "typicalities": pa.list_(pa.float32()),
    }
)


def slice_tables(
    database: Database, jobs: Iterable[Job], phrases: list[str], seed: int
) -> dict[str, pa.Table]:
    """`jobs` are those of the models whose image vectors are searched."""
    candidates, members = {}, {}
    for job in jobs:
        images = read_collection(database, job.file("image_vectors"))
        if len(images.ids) >= SMALLEST_SLICE * SIZES[0]:
            # Copies of a photo fall into one slice and fail together, so they share a cluster.
            clusters = merged_clusters(images, read_copies(job.home, job.name, images), seed)
            vectors = phrase_vectors(job, phrases)
            candidates[job.name], members[job.name] = propose(images, clusters, seed, vectors)
    return {
        "slice_candidates": stacked(CANDIDATES, candidates),
        "slice_members": stacked(MEMBERS, members),
    }


def propose(
    images: Collection, clusters: Indices, seed: int, phrases: dict[str, Matrix] | None = None
) -> tuple[pa.Table, pa.Table]:
    """Returns the tables of candidates and of their members. This overwrites `images.vectors`."""
    cells, typicalities = find_cells(images, seed)
    rows = np.arange(len(cells)).repeat(cells.shape[1])
    membership = sparse.csr_array((np.ones(cells.size), (cells.ravel(), rows)))
    shared = (membership @ membership.T).toarray()
    sizes = shared.diagonal()
    is_overlap = (shared >= np.minimum.outer(sizes, sizes) / 2) & (shared > 0)
    by_cluster = sparse.csr_array((np.ones(cells.size), (cells.ravel(), clusters[rows])))
    described = particular_phrases(images.vectors, membership, phrases) if phrases else None
    candidates = [
        np.arange(len(sizes)) + 1,
        sizes.astype(np.int64),
        np.diff(by_cluster.indptr),
        [np.flatnonzero(row) + 1 for row in is_overlap],
        described or pa.nulls(len(sizes), pa.list_(pa.string())),
    ]
    members = [images.ids, clusters, _lists(cells + 1), _lists(typicalities)]
    return pa.table(candidates, schema=CANDIDATES), pa.table(members, MEMBERS.names).cast(MEMBERS)


def _lists(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
