"""A vector for each topic's name, by which the paper tells related topics from others."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from embeddings.cache.shards import sentence_cache
from embeddings.engines.texts import embed_sentences
from embeddings.models.checkpoints import Checkpoint
from embeddings.vectors.blocks import Matrix
from gaplens.base.processes import meanwhile
from gaplens.models.job import Run

_WAIT = "the wait for topic names"


def topic_name_vectors(
    model: Checkpoint | None, topics: list[str], cache: Path, run: Run
) -> tuple[list[str], Matrix]:
    """The topics and their vectors. Without a topic model there are none."""
    if not model:
        return [], np.zeros((0, 1), np.float32)
    wait = run.once(_WAIT, lambda: lambda: None)  # for the process of `topic_names_ahead`, if any
    wait()
    return topics, embed_sentences(cache, model, topics)


@contextmanager
def topic_names_ahead(
    model: Checkpoint | None, topics: list[str], cache: Path, run: Run
) -> Iterator[None]:
    """Embeds the topic names in another process during the block. That pays when the run has no
    other use for torch, since importing it takes nearly all of the time."""
    if (
        not model
        or "torch" in sys.modules
        or set(topics) <= set(sentence_cache(cache, model).known)
    ):
        yield
        return
    with meanwhile(partial(embed_sentences, cache, model, topics)) as wait:
        run.once(_WAIT, lambda: wait)
        yield
