"""Seeded collections of vectors, for the review and the remedies, with no audit around them."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from embeddings.vectors.blocks import unit
from gaplens.analysis.collection import collect


def collection(vectors, labels, clusters=None, topics=None):
    """An image's id is its row here, which `rows_of` gives back."""
    count, topics = len(vectors), topics or labels.max() + 1
    return collect(
        pa.array(np.arange(count)).cast(pa.string()),
        unit(vectors),
        np.arange(count) if clusters is None else clusters,
        sparse.eye_array(topics, dtype=np.float32, format="csr")[labels],
        [f"topic {at}" for at in range(topics)],
    )


def rows_of(ids):
    return ids.cast(pa.int64()).to_numpy()


def topic_images(generator, count, topics, width, strength):
    """Vectors, labels and topic vectors. An image is unit noise plus `strength` along its topic."""
    directions = unit(generator.normal(size=(topics, width)))
    labels = generator.integers(topics, size=count)
    noise = generator.standard_normal((count, width), np.float32)
    return noise + np.float32(strength) * directions[labels], labels, directions


def swapped(generator, labels, share):
    """The labels with that share changed to another."""
    topics = labels.max() + 1
    is_swapped = generator.permutation(len(labels)) < share * len(labels)
    return (labels + is_swapped * generator.integers(1, topics, len(labels))) % topics
