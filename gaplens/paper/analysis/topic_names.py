"""A vector for each topic's name, by which the paper tells related topics from others."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from embeddings.cache.shards import sentence_cache
from embeddings.engines.texts import embed_sentences
from embeddings.models.checkpoints import Checkpoint
from embeddings.vectors.blocks import Matrix
from gaplens.models.job import Run

_WAIT = "the wait for topic names"
# The other cores are busy, and OpenMP's threads would spin as they wait for each other.
_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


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
    # Not multiprocessing, which would either fork DuckDB's threads or run the user's script again.
    command = [sys.executable, "-P", "-m", __name__]
    hidden: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with TemporaryFile() as given:
        pickle.dump((cache, model, topics), given)
        given.seek(0)
        # It only fills the cache. If it fails, this process meets the same error and reports it.
        helper = subprocess.Popen(command, stdin=given, env=os.environ | _ONE_THREAD, **hidden)
    run.once(_WAIT, lambda: helper.wait)
    try:
        yield
    finally:
        helper.kill()
        helper.wait()


if __name__ == "__main__":
    embed_sentences(*pickle.load(sys.stdin.buffer))
