"""The phrases that an encoder finds most particular to each candidate."""

import numpy as np
from scipy import sparse

from embeddings.vectors.blocks import Matrix

_MOST = 3
_LEAST_EFFECT = 0.5  # in standard deviations over all images
_LEAST_Z = 4  # a small candidate reaches that effect by chance


def particular_phrases(
    residuals: Matrix, holds: sparse.csr_array, phrases: dict[str, Matrix]
) -> list[list[str]]:
    """`holds` is candidates by images. Cosines have no common scale from phrase to phrase, so each
    is judged by how far the candidate's mean stands above the rest's, for its own spread."""
    names, texts = list(phrases), np.stack(list(phrases.values()))
    if len(names) > 1:  # what all phrases share says only how well a photo takes to words
        texts = texts - texts.mean(axis=0)
    scores = residuals @ texts.T
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(min=1e-9)
    sizes = holds.sum(axis=1)[:, None]
    effects = holds @ scores / sizes / (1 - sizes / len(scores)).clip(min=1e-9)
    floors = np.maximum(_LEAST_EFFECT, _LEAST_Z / np.sqrt(sizes[:, 0]))
    return [
        [names[at] for at in np.argsort(-row)[:_MOST] if row[at] >= floor]
        for row, floor in zip(effects, floors, strict=True)
    ]
