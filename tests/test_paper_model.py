"""The paper's own model, on real weights and real photos."""

import numpy as np
import pytest

from benchmarks.fidelity import EXACT, LOWEST_COSINE, vectors
from benchmarks.paper_model import BARE, SENTENCE, scores
from benchmarks.shared import published_matches
from embeddings.cache.shards import image_cache
from embeddings.models.checkpoints import resolve
from embeddings.options import Options
from gaplens.base.errors import InputError
from tests.datasets import needs_shared_data


@pytest.mark.audit  # no audit, but as slow as one
@needs_shared_data
def test_vit_b_32_gives_the_authors_scores_and_survives_int8(tmp_path):
    pytest.importorskip("openvino")
    try:
        checkpoint = resolve("vit-b-32")
    except InputError as error:
        if "Could not download" not in str(error):
            raise
        pytest.skip("the weights of vit-b-32 cannot be downloaded here")
    rows = published_matches()
    sentence, bare = (scores(tmp_path, checkpoint, rows, each) for each in (SENTENCE, BARE))
    assert len(rows) == 22
    assert np.median(abs(sentence - rows.score)) < 0.003
    assert np.mean(sentence - bare) > 0.01

    default = Options(device="cpu")
    image_cache(tmp_path, checkpoint, default).precision(lambda: "int8")
    (fast, [maker]), (exact, _) = (
        vectors(tmp_path, checkpoint, options, rows.path) for options in (default, EXACT)
    )
    assert maker.precision == "int8"
    assert np.sum(fast * exact, axis=1).min() >= LOWEST_COSINE
