"""A vector for each topic's name, by which the paper tells related topics from others."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from embeddings.cache.shards import sentence_cache
from embeddings.engines.texts import embed_sentences
from embeddings.vectors.blocks import Matrix
from gaplens.base.processes import meanwhile
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_topics

_WAIT = "the wait for topic names"


def topic_name_vectors(audit: AuditPlan) -> tuple[list[str], Matrix]:
    if not audit.topic_model:
        return [], np.zeros((0, 1), np.float32)
    audit.once(_WAIT, lambda: lambda: None)()
    topics = evaluated_topics(audit)
    return topics, embed_sentences(audit.home.cache, audit.topic_model, topics)


@contextmanager
def topic_names_ahead(audit: AuditPlan) -> Iterator[None]:
    """Nearly all of their time goes to importing torch. Where a run has no other use for it,
    another process fills the cache during the block."""
    model, root, topics = audit.topic_model, audit.home.cache, evaluated_topics(audit)
    has_torch = audit.needs_photos or "torch" in sys.modules
    if not model or has_torch or set(topics).issubset(sentence_cache(root, model).known):
        yield
        return
    with meanwhile(partial(embed_sentences, root, model, topics)) as wait:
        audit.once(_WAIT, lambda: wait)
        yield
