"""Describing each candidate slice with the phrases that set it apart from the other images."""

import numpy as np
from scipy import sparse

from embeddings.vectors.blocks import Matrix

_MOST = 3
_LEAST_EFFECT = 0.5  # in standard deviations over all images
_LEAST_Z = 4  # a small candidate reaches that effect by chance


def particular_phrases(
    residuals: Matrix, membership: sparse.csr_array, phrases: dict[str, Matrix]
) -> list[list[str]]:
    """`membership` has a row for each candidate, with 1 for each image in it. Cosines are not
    comparable between phrases, so each phrase is ranked by its effect size: the candidate's mean
    minus the rest's, in standard deviations."""
    names, texts = list(phrases), np.stack(list(phrases.values()))
    if len(names) > 1:  # remove the component that all phrases share, which describes nothing
        texts = texts - texts.mean(axis=0)
    scores = residuals @ texts.T
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(min=1e-9)
    sizes = membership.sum(axis=1)[:, None]
    effects = membership @ scores / sizes / (1 - sizes / len(scores)).clip(min=1e-9)
    floors = np.maximum(_LEAST_EFFECT, _LEAST_Z / np.sqrt(sizes[:, 0]))
    return [
        [names[at] for at in np.argsort(-row)[:_MOST] if row[at] >= floor]
        for row, floor in zip(effects, floors, strict=True)
    ]
