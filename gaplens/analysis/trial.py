"""Cross-validating each remedy by cluster, and then fitting it on all images."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from embeddings.vectors.blocks import Matrix
from gaplens.analysis.collection import Collection, Indices
from gaplens.analysis.fitting import REMEDIES, Classifier, TrainingSet, unchanged
from gaplens.analysis.folds import Pairs, folds, merged_clusters

OUTCOMES = pa.schema(
    {
        **dict.fromkeys(["remedy", "image_id", "topic"], pa.string()),
        "cluster_id": pa.int64(),
        **dict.fromkeys(["hit", "beyond_chance", "beyond_level_chance"], pa.float64()),
    }
)
FITS = pa.schema(
    {
        "remedy": pa.string(),
        "is_unchanged": pa.bool_(),
        **dict.fromkeys(["fitted_prompt", "file"], pa.string()),
    }
)


class Trial:
    """One model's images. `levels` numbers the groups that the fits balance. The sampling
    `weights` count only where a remedy is judged."""

    def __init__(
        self,
        images: Collection,
        prompts: dict[str, Matrix],
        levels: Indices,
        copies: Pairs,
        seed: int,
        weights: np.ndarray | None = None,
    ) -> None:
        self.images, self.clusters = images, merged_clusters(images, copies, seed)
        self._levels = levels
        self._weights = np.ones(len(levels)) if weights is None else weights
        self._training_set = partial(TrainingSet, images, prompts, levels, self.clusters)
        splits = folds(self.clusters, copies)
        self._folds = [(self._training_set(seen), new) for seen, new in splits]

    def judge(self, remedy: str) -> tuple[pa.Table, bool]:
        """Each image's held-out outcome under the remedy, and whether the remedy left the model
        unchanged in every fold."""
        labels = self.images.labels.astype(np.float64)
        parts, is_unchanged = [], True
        for training, judged in self._folds:
            fitted, text = REMEDIES.get(remedy, unchanged)(training), unchanged(training)
            is_unchanged &= np.array_equal(fitted.vectors, text.vectors)
            is_unchanged &= not np.any(fitted.biases)
            parts.append(fitted.guesses(self.images.vectors, judged))
        rows = np.concatenate([judged for _, judged in self._folds])
        guesses = sparse.vstack(parts, format="csr")[np.argsort(rows)]
        first = pa.array(self.images.topics).take(labels.indices[labels.indptr[:-1]])
        columns = [
            pa.repeat(remedy, len(rows)),
            self.images.ids,
            pc.if_else(np.diff(labels.indptr) == 1, first, None),
            self.clusters,
            (guesses * labels).sum(axis=1),
            _beyond_chance(guesses, labels, np.zeros_like(self._levels), self._weights),
            _beyond_chance(guesses, labels, self._levels, self._weights),
        ]
        return pa.table(columns, OUTCOMES.names).cast(OUTCOMES), is_unchanged

    def fit(self, remedy: str) -> Classifier:
        return REMEDIES[remedy](self._training_set(np.arange(len(self.clusters))))


def _beyond_chance(
    guesses: sparse.csr_array, labels: sparse.csr_array, levels: Indices, weights: np.ndarray
) -> np.ndarray:
    """Each image's contribution to the accuracy above chance in its level. That is the product of
    its guesses and its labels, after subtracting the level's weighted mean from both.

    Centring only the labels would give the same mean, but too little variance when no guess happens
    to hit a rare label.
    """
    shares = weights / np.bincount(levels, weights)[levels]
    members = sparse.csr_array((shares, (levels, np.arange(len(levels)))))
    usual_guesses, usual_labels = ((members @ each).toarray() for each in (guesses, labels))

    def times(matrix: sparse.csr_array, usual: np.ndarray) -> np.ndarray:
        row, topic = matrix.tocoo().coords
        return np.bincount(row, matrix.data * usual[levels[row], topic], len(levels))

    both = (guesses * labels).sum(axis=1) + (usual_guesses * usual_labels).sum(axis=1)[levels]
    # Rounded, or a level with one label would show a gain in the last digits.
    return (both - times(guesses, usual_labels) - times(labels, usual_guesses)).round(9)
