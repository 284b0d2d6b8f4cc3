"""The paper's own model, on real weights and real photos."""

import numpy as np
import pytest

from benchmarks.fidelity import EXACT, LOWEST_COSINE, first_pass
from benchmarks.paper_model import BARE, SENTENCE, scores
from benchmarks.shared import published_matches
from embeddings.cache.shards import image_cache
from embeddings.options import Options
from tests.datasets import needs_shared_data
from tests.weights import download_or_skip


@pytest.mark.audit  # no audit, but as slow as one
@needs_shared_data
def test_vit_b_32_gives_the_authors_scores_and_survives_int8(tmp_path):
    pytest.importorskip("openvino")
    checkpoint = download_or_skip("vit-b-32")
    rows = published_matches()
    sentence, bare = (scores(tmp_path, checkpoint, rows, each) for each in (SENTENCE, BARE))
    assert len(rows) == 22
    assert np.median(abs(sentence - rows.score)) < 0.003
    assert np.mean(sentence - bare) > 0.01

    default = Options(device="cpu")
    image_cache(tmp_path, checkpoint, default).precision(lambda: "int8")
    (_, fast, makers), (_, exact, _) = (
        first_pass(tmp_path, checkpoint, options, rows.path) for options in (default, EXACT)
    )
    assert {maker.precision for maker in makers} == {"int8"}
    assert np.sum(fast * exact, axis=1).min() >= LOWEST_COSINE
