"""By default an encoder decides as it would in float32 from a full decode."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from benchmarks import seeded
from embeddings.cache.shards import Maker, image_cache
from embeddings.conditions.condition import CLEAN
from embeddings.engines.local import ImageEmbedder
from embeddings.engines.recheck import SAMPLE_SIZE
from embeddings.models.runner import Runner
from embeddings.photos.files import PhotoReader
from embeddings.vectors import close_calls
from embeddings.vectors.blocks import read_vectors, unit
from gaplens.base.errors import InputError
from gaplens.cli.prune import unused_caches
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import datasets
from tests.audits import audited, configure, query, up_to_dbt

TOPICS = [*datasets.TOPICS, "lamp", "roof", "plate", "cup"]
ROWS = datasets.without(datasets.households(50, TOPICS), "income", "country", "region")
EXACT = {"precision": "float32", "decode": "exact"}
DECIDED = """
    select model, metric, image_id, topic, value from outcomes
    where metric in ('top5', 'choice', 'selection_rate')
    union all select model, 'prediction', image_id, predicted, 1 from predictions
    order by all
"""


def planned(home, models, **sections):
    configure(home, models, groups={"household": "household"}, **sections)
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def written_vectors(home):
    return pd.DataFrame(read_vectors(Home(home).model_file("m", "image_vectors"))).T.sort_index()


def vectors(audit):
    audit.settings.models["m"].write_image_vectors([audit.jobs["m"]])
    return written_vectors(audit.home.root)


def drift(audit, size):
    """Fills the default cache as a fast type would: with each exact vector, moved a little."""
    checkpoint, options = audit.found["m"], audit.settings.embedding.options
    embedder = ImageEmbedder(
        audit.home.cache, [checkpoint], options.exact, conditions=[CLEAN, *audit.conditions]
    )
    embedder.embed(audit.photos.stamps)
    [exact] = embedder.caches.values()
    for keys, rows in exact.blocks({key: key for key in exact.known}):
        steps = [
            np.random.default_rng(int(key[:8], 16)).normal(0, size, rows.shape[1]) for key in keys
        ]
        moved = unit(rows + steps)
        image_cache(audit.home.cache, checkpoint, options).add(keys, moved, Maker("cpu", "int8"))
    exact.clear()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    home = tmp_path_factory.mktemp("photos")
    seeded.write_catalog(home / "catalog.csv", ROWS)
    datasets.write_photos(home, ROWS)
    return home


@pytest.fixture
def home(photos, tmp_path):
    return shutil.copytree(photos, tmp_path / "home")


@pytest.mark.audit
def test_every_decision_equals_the_exact_models(home, tiny_clip, monkeypatch):
    rates = {"fpr": {"false_positive_rate": 0.1}, "tpr": {"true_positive_rate": 0.5}}
    models = {"m": {"source": tiny_clip}}
    models |= {name: {"source": tiny_clip, "threshold": rate} for name, rate in rates.items()}
    sections = {"analysis": {"choices": 4}, "dataset": {"positive": "bed"}}
    planned(home, models, embedding=EXACT, **sections)
    up_to_dbt(home)
    scores = pd.read_parquet(Home(home).scores / "m+default.parquet")
    exact = written_vectors(home)
    models["cut"] = {"source": tiny_clip, "threshold": float(scores.score.median())}
    planned(home, models, embedding=EXACT, **sections)
    expected = pd.DataFrame(query(audited(home), DECIDED))

    drift(planned(home, models, **sections), 0.006)
    pd.testing.assert_frame_equal(pd.DataFrame(query(audited(home), DECIDED)), expected)
    found = written_vectors(home)
    assert SAMPLE_SIZE < np.isclose(found, exact, atol=1e-5).all(axis=1).sum() < 0.75 * len(ROWS)

    # The drift is large enough to change every kind of decision.
    monkeypatch.setattr(close_calls, "ACCEPTED_RISK", np.inf)
    unchecked = pd.DataFrame(query(audited(home, "--force"), DECIDED))
    changed = expected[(unchecked != expected).any(axis=1)]
    assert set(changed.metric) == set(expected.metric)
    assert set(changed[changed.metric == "selection_rate"].model) >= {"fpr", "tpr", "cut"}


def test_a_rerun_chooses_the_same_photos_and_encodes_none(home, tiny_clip, monkeypatch):
    models = {"m": {"source": tiny_clip}}
    drift(planned(home, models), 0.002)
    first = vectors(planned(home, models))
    vectors(planned(home, models, prompts={"other": "{topic} at home"}))  # it caches more of them
    monkeypatch.delattr(Runner, "_encode")
    pd.testing.assert_frame_equal(vectors(audit := planned(home, models)), first)
    assert unused_caches(audit) == {}


def test_photos_that_were_exact_at_first_are_encoded_once(home, tiny_clip):
    vectors(planned(home, {"m": {"source": tiny_clip}}, embedding={"device": "cpu"}))
    assert (
        sum(len(pd.read_parquet(each)) for each in home.glob(".gaplens/cache/images/*/*.parquet"))
        == 400
    )


def test_a_few_large_photos_among_exact_ones_are_measured_too(home, tiny_clip):
    import transformers

    large = [home / row["path"] for row in ROWS[:3]]
    for seed, path in enumerate(large):
        noise = np.random.default_rng(seed).integers(0, 256, (600, 800, 3), np.uint8)
        path.write_bytes(datasets.saved(Image.fromarray(noise)))
    folder = tiny_clip.removeprefix("hf:")
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    with torch.no_grad():
        expected = transformers.AutoModel.from_pretrained(folder).get_image_features(
            **processor([Image.open(path) for path in large], return_tensors="pt")
        )
    found = vectors(planned(home, {"m": {"source": tiny_clip}}, embedding={"device": "cpu"}))
    np.testing.assert_allclose(found[:3], unit(expected.pooler_output.numpy()), atol=1e-5)


def test_a_photo_that_changes_before_its_second_reading_stops_the_run(home, tiny_clip, monkeypatch):
    drift(audit := planned(home, {"m": {"source": tiny_clip}}), 0.002)
    monkeypatch.setattr(PhotoReader, "read", lambda *_: datasets.saved(datasets.picture(999)))
    with pytest.raises(InputError, match=r"\.jpg could not be read a second time: it has changed"):
        vectors(audit)


@pytest.mark.parametrize("topics", [2, 30])
def test_the_risks_are_no_lower_than_the_share_of_decisions_that_change(topics):
    random = np.random.default_rng(topics)
    texts = unit(1 + random.normal(0, 0.3, (topics, 256)))
    exact = unit(random.normal(size=(40_000, 256)))
    drifts = random.normal(size=exact.shape) * random.lognormal(-7, 0.25, (len(exact), 1))
    scores = (exact - drifts) @ texts.T
    is_changed = scores.argmax(axis=1) != (exact @ texts.T).argmax(axis=1)
    distances = close_calls.distances_to_rivals(scores, texts, None, np.ones(scores.shape, bool))
    risks = close_calls.risks(distances, close_calls.drift_sizes(drifts[:500], texts))
    assert 0.9 < risks.sum() / is_changed.sum() < 1.3
    chosen = close_calls.close_calls(risks)
    assert set(np.flatnonzero(is_changed)) <= set(chosen)
    assert len(chosen) < 20 * is_changed.sum()


def test_a_callers_tf32_is_off_for_the_pass_and_back_after_it(home, tiny_clip, monkeypatch):
    operations, seen = [torch.backends.cudnn.conv, torch.backends.cuda.matmul], set()
    encode = Runner.encode_images

    def watched(*arguments):
        seen.update(each.fp32_precision for each in operations)
        return encode(*arguments)

    monkeypatch.setattr(Runner, "encode_images", watched)
    before, operations[1].fp32_precision = operations[1].fp32_precision, "tf32"
    try:
        vectors(planned(home, {"m": {"source": tiny_clip}}))
        assert [each.fp32_precision for each in operations] == ["tf32", "tf32"]
    finally:
        operations[1].fp32_precision = before
    assert seen == {"ieee"}
