"""Suspect labels: those that both a model's scores and the image's neighbours disagree with."""

import numpy as np
import pyarrow as pa
import scipy
from scipy import sparse

from embeddings.vectors.blocks import Matrix
from gaplens.analysis.collection import Collection, Indices, row_blocks
from gaplens.analysis.neighbors import PARTS_SEARCHED, Index, nearest

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["image_id", "suggested"], pa.string()),
        **dict.fromkeys(["doubt", "suggested_share", "label_share"], pa.float64()),
    }
)
_RANDOM_LABELS, _LEAST_DOUBT = 0.05, 0.25
_SAMPLE = 4096


def doubted_labels(images: Collection, index: Index, topic_vectors: Matrix) -> pa.Table:
    """An image is listed if the model doubts its label, and the model's best topic is also the
    commonest label among its neighbours."""
    doubt, best = _doubts(images, topic_vectors)
    rows = np.flatnonzero(doubt > _LEAST_DOUBT)
    if not len(rows):
        return SCHEMA.empty_table()
    shares, each = _neighbors_labels(images, index, rows), np.arange(len(rows))
    suggested = shares[each, best[rows]]
    own = (shares * images.labels[rows]).max(axis=1).toarray()
    agree = (suggested >= shares.max(axis=1).toarray()) & (suggested > 2 * own)
    names = pa.array(images.topics).take(best[rows])
    columns = [images.ids.take(rows), names, doubt[rows], suggested, own]
    return pa.table(columns, SCHEMA.names).cast(SCHEMA).filter(agree)


def _doubts(images: Collection, topic_vectors: Matrix) -> tuple[Matrix, Indices]:
    """For each image, the posterior probability that its label is random noise, and its best topic.

    A softmax turns the scores into probabilities, at the temperature that fits the labels best. So
    a model that is often wrong doubts few labels.
    """
    at_random = _RANDOM_LABELS * images.labels.mean(axis=1)

    def margins(rows: slice) -> Matrix:
        scores = images.vectors[rows] @ topic_vectors.T
        return scores - scores.max(axis=1, keepdims=True)

    def likelihood(margins: Matrix, rows: slice, sharpness: float) -> Matrix:
        odds = np.exp(np.maximum(np.float32(sharpness) * margins, -50))
        own = (images.labels[rows] * odds).sum(axis=1) / odds.sum(axis=1)
        return (1 - _RANDOM_LABELS) * own + at_random[rows]

    sample = slice(_SAMPLE)
    sampled = margins(sample)
    spread = max(1e-9, -float(sampled.mean()))
    fit = scipy.optimize.minimize_scalar(  # loaded here, so only by audits with vectors
        lambda power: -np.log(likelihood(sampled, sample, np.exp(power) / spread)).sum(),
        bounds=(-5, 7),
        options={"xatol": 0.01},
    )
    doubt, best = np.zeros(len(at_random), np.float32), np.zeros(len(at_random), np.int64)
    for rows in row_blocks(len(doubt)):
        block = margins(rows)
        doubt[rows] = at_random[rows] / likelihood(block, rows, np.exp(fit.x) / spread)
        # Where topics tie, the model suggests none.
        doubt[rows] *= (block == 0).sum(axis=1) == 1
        best[rows] = block.argmax(axis=1)
    return doubt, best


def _neighbors_labels(images: Collection, index: Index, rows: Indices) -> sparse.csr_array:
    """For each of `rows` and each topic, the share of the image's neighbours that have that label.
    Images with identical vectors share one vote."""
    count, points = len(images.twins), len(index.rows)
    weights = 1 / np.bincount(images.twins)[images.twins]
    votes = sparse.csr_array((weights, (images.twins, np.arange(count)))) @ images.labels
    point, neighbor, _ = nearest(index, np.unique(images.twins[rows]), PARTS_SEARCHED)
    near = sparse.csr_array((1 / np.bincount(point)[point], (point, neighbor)), (points, points))
    shares = near[images.twins[rows]] @ votes
    shares.data = shares.data.round(9)  # so that equal votes tie
    return shares
