"""The cosine of every image with every topic, as a blocked matrix product."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.vectors.blocks import Block, Matrix
from gaplens.base.files import replacing

_NAME = pa.dictionary(pa.int32(), pa.string())
SCHEMA = pa.schema(
    {"model": _NAME, "prompt": _NAME, "image_id": _NAME, "topic": _NAME, "score": pa.float32()}
)
_SCORES_PER_GROUP = 250_000


def write_scores(
    path: Path,
    model: str,
    prompt: str,
    images: Iterable[Block],
    topics: Sequence[str],
    topic_vectors: Matrix,
) -> None:
    """Writes one row per image and topic."""
    # In float32 a product's last bit depends on where its row falls in the block, which would
    # let file order break the tie between two copies of a photo.
    against = topic_vectors.astype(np.float64).T
    step = max(1, _SCORES_PER_GROUP // len(topics))
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, SCHEMA, use_dictionary=SCHEMA.names[:-1]) as writer,
    ):
        for block_ids, vectors in images:
            for start in range(0, len(block_ids), step):
                ids = block_ids[start : start + step]
                scores = (vectors[start : start + step] @ against).astype(np.float32)
                image_index, topic_index = np.indices(scores.shape, np.int32).reshape(2, -1)
                constant = np.zeros(scores.size, np.int32)
                names = [
                    pa.DictionaryArray.from_arrays(index, pa.array(values, pa.string()))
                    for index, values in [
                        (constant, [model]),
                        (constant, [prompt]),
                        (image_index, ids),
                        (topic_index, topics),
                    ]
                ]
                writer.write_table(pa.table([*names, scores.ravel()], schema=SCHEMA))
